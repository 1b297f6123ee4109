"""CUDA's rules of placement and autocast, on tensors that hold no data. They run no backward."""

import pytest
import torch
from mmseg.registry import MODELS
from torch._subclasses.fake_tensor import FakeTensorMode

from cisnet_mmseg.models.blocks.layers import up
from cisnet_mmseg.zoo.configs import read_config

from .parts import labels, samples

pytestmark = pytest.mark.skipif(
    not torch.version.cuda or torch.__version__ < "2.6", reason="needs a recent CUDA build of torch"
)


@pytest.fixture
def fake_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda *_: (9, 0))
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda *_, **__: True)
    monkeypatch.setattr(torch.cuda.amp.common, "amp_definitely_not_available", lambda: False)
    monkeypatch.setattr(torch.Tensor, "pin_memory", lambda self: self)
    monkeypatch.setattr(torch.__future__, "_overwrite_module_params_on_conversion", True)
    return FakeTensorMode(allow_non_fake_inputs=True)


def build(kind, vgg_file, tiny_vit, **settings):
    cfg = read_config(kind).model
    cfg.update(settings)
    if kind == "small":
        cfg.update(backbone=tiny_vit | dict(class_token=True), neck=dict(in_channels=64))
        cfg.presence_head.in_channels = 32
    elif kind.startswith("cisnet"):
        cfg.backbone.depths = (1, 1, 1, 1)
        cfg.decode_head.loss_decode[1].update(checkpoint=vgg_file, size=16)
    model = MODELS.build(cfg)
    with torch.no_grad():  # the frozen networks read their files in the first step
        model(**model.data_preprocessor(batch(), True), mode="loss")
    if kind == "small":
        vit = model.backbone.transformer(torch.device("cpu"), torch.bfloat16)
        model.backbone.transformer = lambda device, _: (
            vit.to(device) if vit.pos_embed.is_cpu else vit
        )
    return model


def batch():
    images = torch.randint(256, (2, 3, 56, 56), dtype=torch.uint8)
    data = dict(inputs=list(images), data_samples=samples(labels(2, (56, 56))))
    for sample in data["data_samples"]:
        sample.set_metainfo(dict(ori_shape=(40, 50), img_shape=(56, 56)))
    return data


@pytest.mark.parametrize("kind", ["small", "cisnet_pvtv2-b0_704", "eamnet_r18_camo-256"])
def test_a_step_and_a_prediction_stay_on_the_gpu(kind, fake_gpu, vgg_file, tiny_vit):
    model, data, kinds = build(kind, vgg_file, tiny_vit, recompute=0), batch(), []
    inner = next(
        m
        for m in model.decode_head.modules()
        if isinstance(m, torch.nn.Conv2d) and m.out_channels > 1
    )
    inner.register_forward_hook(lambda _, __, out: kinds.append(out.dtype))
    with fake_gpu, torch.no_grad():
        model.to("cuda")
        terms = model(**model.data_preprocessor(data, True), mode="loss")
        if kind == "small":  # its search goes on from here in NumPy
            result = model.eval().look(model.data_preprocessor(data, False)["inputs"])[0]
        else:
            result = model.eval().test_step(data)[0].seg_logits.data
    assert kinds == [torch.bfloat16] * 2
    for x in (*terms.values(), result):
        assert (x.device.type, x.dtype) == ("cuda", torch.float32)
    assert result.shape == ((2, 56, 56) if kind == "small" else (1, 40, 50))


def test_a_tensor_left_on_the_cpu_would_be_caught(fake_gpu, vgg_file, tiny_vit):
    model, data = build("eamnet_r18_camo-256", vgg_file, tiny_vit), batch()
    model.decode_head.conv_seg.register_forward_hook(lambda _, __, out: out + torch.ones(1))
    with fake_gpu, torch.no_grad(), pytest.raises(RuntimeError, match=r"[Dd]evice"):
        model.to("cuda").eval().test_step(data)


def test_resizing_keeps_half_precision(fake_gpu):
    with fake_gpu, torch.autocast("cuda", torch.bfloat16):
        x = torch.ones(1, 1, 4, 4, dtype=torch.bfloat16, device="cuda")
        assert up(x, torch.ones(8, 8)).dtype == torch.bfloat16


def test_float32_is_not_rounded_to_tf32(fake_gpu, vgg_file, tiny_vit):
    model, data = build("eamnet_r18_camo-256", vgg_file, tiny_vit, precision="float32"), batch()
    seen = []
    model.backbone.register_forward_hook(lambda *_: seen.append(torch.backends.cudnn.allow_tf32))
    with fake_gpu, torch.no_grad():
        model.to("cuda").eval().test_step(data)
    assert (seen, torch.backends.cudnn.allow_tf32) == ([False], True)
