"""Each function sets up one way to do one step, and returns that step."""

from collections.abc import Callable
from typing import Any

import numpy as np
import timm
import torch
from mmengine.optim import build_optim_wrapper
from mmengine.registry import init_default_scope
from mmengine.structures import PixelData
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample

from cisnet_mmseg import Predictor, tune_process
from cisnet_mmseg.apis.exporting import Graph
from cisnet_mmseg.apis.load import load_model
from cisnet_mmseg.data.synthetic import scene
from cisnet_mmseg.engine.weight_files import write_weights
from cisnet_mmseg.zoo.configs import read_config
from cisnet_mmseg.zoo.source import ModelSource

from .plain import Plain

Step = Callable[[], object]


def build(config: str, **settings: Any) -> Any:
    init_default_scope("mmseg")
    return MODELS.build(read_config(config).model | settings)


def random_weights(config: str, path: Any) -> None:
    """Speed does not depend on the values, as long as the batch norms keep them in range."""
    torch.manual_seed(0)
    model = build(config, precision="float32")
    torch.optim.swa_utils.update_bn([torch.randn(8, 3, 128, 128)], model)
    write_weights(model.state_dict(), path)


def scenes(size: tuple[int, int], count: int) -> tuple[torch.Tensor, torch.Tensor]:
    """(B, H, W, 3) uint8 images and (B, 1, H, W) boolean masks."""
    images, masks = zip(
        *(scene(np.random.default_rng(i), *size) for i in range(count)), strict=True
    )
    return torch.from_numpy(np.stack(images)), torch.from_numpy(np.stack(masks))[:, None]


def plain_inference(config: str, weights: str, device: str, batch: int) -> Step:
    model = Plain(config, weights).to(device).eval()
    images = scenes(model.size, batch)[0].permute(0, 3, 1, 2).contiguous()
    return torch.no_grad()(lambda: model(images.to(device) / 255).sigmoid().cpu())


def predictor(model: str, size: tuple[int, int], **settings: Any) -> Step:
    tune_process()
    predict, image = (
        Predictor(model, device="cpu", search="fast", **settings),
        scenes(size, 1)[0][0].numpy(),
    )
    return lambda: predict(image)


def network(config: str, weights: str, device: str, batch: int, **settings: Any) -> Step:
    graph = Graph(load_model(ModelSource(weights, config), device, **settings).segmentor)
    images = scenes(read_config(config).size, batch)[0]
    return torch.no_grad()(lambda: graph(images.to(device))[0].cpu())


def plain_training(config: str, weights: str, device: str, batch: int) -> Step:
    model = Plain(config, weights).to(device)
    optimizer = torch.optim.AdamW(model.parameters(), 2e-5, weight_decay=1e-4)
    vgg = timm.models.load_state_dict_from_hf("timm/vgg16.tv_in1k")
    vgg = {key: value.clone().to(device) for key, value in vgg.items() if "features" in key}
    images, masks = scenes(model.size, batch)
    images = images.permute(0, 3, 1, 2).contiguous()

    def step() -> float:
        optimizer.zero_grad()
        loss = model.loss(images.to(device) / 255, masks.to(device).float(), vgg)
        loss.backward()
        torch.nn.utils.clip_grad_value_(model.parameters(), 0.5)
        optimizer.step()
        return loss.item()

    return step


def training(config: str, device: str, batch: int, **settings: Any) -> Step:
    tune_process(training=True)
    cfg, model = read_config(config), build(config, **settings).to(device)
    wrapper = build_optim_wrapper(model, cfg.optim_wrapper)
    images, masks = scenes(cfg.size, batch)
    data = dict(
        inputs=[image.permute(2, 0, 1).contiguous() for image in images],
        data_samples=[SegDataSample(gt_sem_seg=PixelData(data=mask.long())) for mask in masks],
    )
    return lambda: model.train_step(data, wrapper)["loss"].item()
