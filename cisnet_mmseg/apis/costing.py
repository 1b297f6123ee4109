"""Counts a model's parameters and operations, and times it."""

import time
from collections.abc import Callable
from statistics import median
from typing import Any

import numpy as np
import torch
from torch.nn import functional as F
from torch.overrides import TorchFunctionMode
from torch.utils.flop_counter import FlopCounterMode

from ..data.synthetic import scene
from ..devices import choose_device
from ..io import StrPath
from ..models.backbones.frozen_vit import FrozenViT
from ..reports.costs import Cost
from ..zoo.shipped import MODELS
from ..zoo.source import ModelSource, holds_weights
from .load import load_model, untrained_model
from .torch_network import as_network

#: It times at least this many looks, for at least this many seconds.
LOOKS, SECONDS = 5, 2.0


class _UnfusedAttention(TorchFunctionMode):
    """torch counts nothing for a CPU's fused attention, so its two products take its place."""

    def __torch_function__(self, func: Callable, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is F.scaled_dot_product_attention:
            named = dict(zip(("query", "key", "value"), args, strict=False)) | (kwargs or {})
            return (named["query"] @ named["key"].mT).softmax(-1) @ named["value"]
        return func(*args, **kwargs or {})


def cost(model: StrPath, device: Any = None) -> tuple[Cost, str]:
    """Gives a model's cost for one look at one image, and the setting in which it was timed.

    MACs are those of convolutions and matrix products. Example: ``cost("small")[0].macs``

    Args:
        model: A shipped model's name, a work folder, a file of weights, or a config.
    """
    device = choose_device(device)
    if model in MODELS or holds_weights(model):
        loaded = load_model(ModelSource.find(model), device, compiled=False)
    else:
        loaded = untrained_model(model, device)
    segmentor, runnable = loaded.segmentor, as_network(loaded)
    image = runnable.prepare(scene(np.random.default_rng(0), 512, 512)[0])[None]

    times: list[float] = []
    while len(times) < LOOKS + 2 or sum(times[2:]) < SECONDS:  # the first two warm it up
        start = time.perf_counter()
        runnable.network(image)
        times.append(time.perf_counter() - start)
    with FlopCounterMode(display=False) as counter, _UnfusedAttention():
        runnable.network(image)

    trained = sum(x.numel() for key, x in segmentor.named_parameters() if "auxiliary_" not in key)
    frozen = segmentor.backbone.frozen_size if isinstance(segmentor.backbone, FrozenViT) else 0
    found = Cost(trained + frozen, trained, counter.get_total_flops() // 2, 1 / median(times[2:]))
    threads = f", {torch.get_num_threads()} threads" * (device.type == "cpu")
    return found, f"{image.shape[2]} x {image.shape[1]} on {runnable.setting}{threads}"
