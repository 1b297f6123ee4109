"""The frozen backbone, its cache and the views that fill it."""

from pathlib import Path

import numpy as np
import pytest
import timm
import torch
from mmseg.registry import MODELS
from safetensors.torch import load_file
from torch.testing import assert_close

from cisnet_mmseg.datasets import FixedViews
from cisnet_mmseg.datasets.views import View
from cisnet_mmseg.errors import InputError
from cisnet_mmseg.io.atomic import replacing
from cisnet_mmseg.models.backbones.attention import AttentionSwitch
from cisnet_mmseg.models.backbones.feature_cache import FeatureCache

CPU = torch.device("cpu")


def as_tokens(images):
    return images.flatten(2).transpose(1, 2)


def test_the_tokens_are_timms_and_are_never_saved(tiny_vit):
    backbone, x = MODELS.build(tiny_vit | dict(img_size=70)), torch.randn(2, 3, 70, 70)
    vit = timm.create_model(tiny_vit["model_name"], embed_dim=32, depth=2, num_heads=2, img_size=70)
    vit.load_state_dict(load_file(tiny_vit["checkpoint"]))
    expected = vit.forward_intermediates(x, [0, 1], norm=True, intermediates_only=True)
    assert_close(backbone(x)[1], torch.cat(expected, dim=1))
    assert backbone(torch.randn(1, 3, 28, 42))[1].shape == (1, 64, 2, 3)
    assert not backbone.state_dict()
    _, tokens, summary = MODELS.build(tiny_vit | dict(img_size=70, class_token=True))(x)
    assert_close(tokens, backbone(x)[1])
    assert_close(summary[:, -32:], vit.forward_features(x)[:, 0])


def test_a_backbone_file_of_another_size_is_refused(tiny_vit):
    with pytest.raises(InputError, match=r"(?s)model\.safetensors.*--backbone FILE"):
        MODELS.build(tiny_vit | dict(depth=3))(torch.randn(1, 3, 56, 56))


@pytest.mark.parametrize("name", ["pvt_v2_b0", "test_vit"])
def test_both_forms_of_attention_agree(name):
    model, x = timm.create_model(name).double().eval(), torch.randn(2, 3, 160, 160).double()
    for parameter in model.parameters():
        parameter.data += 0.05 * torch.randn_like(parameter)
    expected, switch = model(x), AttentionSwitch(model)
    switch.select(CPU, torch.bfloat16)
    assert switch.fused
    assert not any(layer.fused_attn for layer in switch.fused)
    assert_close(model(x), expected)
    switch.select(CPU, None)
    assert torch.equal(model(x), expected)


@pytest.mark.parametrize(("max_bytes", "computed"), [(10**6, 3), (3000, 5), (0, 6)])
def test_the_cache_computes_once_within_its_bound_and_changes_no_result(max_bytes, computed):
    images, calls = torch.randn(3, 3, 24, 24) * torch.tensor([1, 10, 100]).view(3, 1, 1), []

    def compute(x):
        calls.append(x)
        return 2 * as_tokens(x)

    first, second = (
        FeatureCache(Path("c"), max_bytes).features(x, compute, "a", torch.float32)
        for x in (images, images.flip(0))
    )
    assert len(calls) == computed
    assert sum(path.stat().st_size for path in Path().glob("c/*")) <= max_bytes
    assert torch.equal(first, second.flip(0))
    tokens = as_tokens(images)
    assert ((first - 2 * tokens).abs() <= tokens.abs().amax(1, keepdim=True) / 126).all()


def test_the_cache_serves_no_other_backbone_and_no_damaged_file():
    cache, x = FeatureCache(Path("c"), 10**6), torch.rand(1, 3, 8, 8) + 1
    cache.features(x, torch.clone, "a", torch.float32)
    assert cache.features(x, torch.neg, "b", torch.float32).max() < 0
    for path in Path("c").iterdir():
        path.write_bytes(path.read_bytes()[:100])
    assert_close(cache.features(x, torch.clone, "a", torch.float32), x, atol=0.01, rtol=0)


def test_the_cache_opens_while_another_process_writes_to_it(monkeypatch):
    with replacing(Path("c/a.features")) as partial:
        partial.write_bytes(bytes(10))
        listed = list(Path("c").iterdir())
    monkeypatch.setattr(Path, "glob", lambda *_: listed)  # a listing from before the renaming
    assert FeatureCache(Path("c"), 100).room == 100


@pytest.mark.parametrize("seed", range(20))
def test_a_view_keeps_the_mask_on_the_object(seed):
    rng, mask = np.random.default_rng(seed), np.zeros((90, 140), np.uint8)
    top, left = rng.integers(0, 50), rng.integers(0, 80)
    mask[top : top + 40, left : left + 60] = 1
    view = View(flip=bool(seed % 2), zoom=(0.3, 1.6), aspect=1.4, rotate=180)
    image, label = FixedViews(112, []).draw(np.dstack([255 * mask] * 3), mask, view, rng)
    assert image.shape == (112, 112, 3)
    assert label.any()
    assert ((image[..., 0] > 127) != label).mean() < 0.02


@pytest.mark.parametrize("seed", range(5))
def test_an_object_at_the_border_is_mirrored_alike_in_image_and_mask(seed):
    mask = np.zeros((100, 100), np.uint8)
    mask[:, 30:70] = mask[30:70] = 1
    view, rng = View(zoom=(0.2, 0.2), rotate=15), np.random.default_rng(seed)
    image, label = FixedViews(400, []).draw(np.dstack([255 * mask] * 3), mask, view, rng)
    assert ((image[..., 0] > 127) != label).mean() < 0.02


def test_a_shrunk_object_stays_alone():
    mask = np.zeros((100, 100), np.uint8)
    mask[30:70, 30:70] = 1
    for seed in range(10):
        view, rng = View(zoom=(0.25, 0.25)), np.random.default_rng(seed)
        assert FixedViews(200, []).draw(np.dstack([mask] * 3), mask, view, rng)[1].sum() == 400


def test_an_image_has_as_many_looks_as_views():
    views = FixedViews(28, [dict(), dict(rotate=90), dict(zoom=(0.3, 0.7))])
    image = np.random.default_rng(0).integers(0, 255, (40, 50, 3), np.uint8)
    sample = dict(img=image, gt_seg_map=np.zeros((40, 50), np.uint8), img_path="a.jpg")
    np.random.seed(0)
    assert len({views(dict(sample))["img"].tobytes() for _ in range(40)}) == 3
