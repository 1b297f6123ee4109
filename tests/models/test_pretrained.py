import re
from pathlib import Path

import pytest
import timm
import torch
from mmseg.registry import MODELS
from safetensors.torch import save_file
from torch.testing import assert_close

from cisnet_mmseg.errors import InputError


def backbone(name, checkpoint=None, **settings):
    init = dict(type="TimmPretrained", checkpoint=checkpoint)
    model = MODELS.build(
        dict(type="mmpretrain.TIMMBackbone", model_name=name, features_only=True, init_cfg=init)
        | settings
    )
    model.init_weights()
    model.eval()
    return model


def authors_key(key):
    """timm's name for a PVTv2 tensor, as the authors' code has it."""
    key = re.sub(r"^patch_embed", "patch_embed1", key)
    for ours, theirs in (("downsample", "patch_embed"), ("blocks", "block"), ("norm", "norm")):
        key = re.sub(rf"^stages\.(\d)\.{ours}", lambda m, t=theirs: f"{t}{int(m[1]) + 1}", key)
    return key.replace("dwconv", "dwconv.dwconv")


@pytest.mark.parametrize("source", ["timm", "authors", "hub"])
def test_pvtv2_gets_all_of_its_weights(source, monkeypatch):
    donor = timm.create_model("pvt_v2_b0").eval()
    weights, file = donor.state_dict(), None
    if source == "timm":
        save_file(weights, file := "model.safetensors")
    elif source == "authors":
        torch.save({authors_key(key): value for key, value in weights.items()}, file := "b0.pth")
    else:
        hub = {"timm/pvt_v2_b0.in1k": weights}
        monkeypatch.setattr(timm.models, "load_state_dict_from_hf", hub.__getitem__)
    x = torch.randn(1, 3, 64, 64)
    assert_close(backbone("pvt_v2_b0", file)(x)[-1], donor.forward_features(x))


@pytest.mark.parametrize("name", ["res2net50d", "convnext_atto", "mobilenetv3_small_050"])
def test_other_families_get_theirs(name):
    donor = timm.create_model(name)
    torch.save(donor.state_dict(), "weights.pth")
    loaded = list(backbone(name, "weights.pth").parameters())
    assert_close(loaded, list(donor.parameters())[: len(loaded)])


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("swin_tiny_patch4_window7_224", {}),
        ("swin_tiny_patch4_window7_224", dict(img_size=384)),
        ("maxvit_rmlp_pico_rw_256", {}),
        ("hiera_tiny_224", {}),
        ("hrnet_w18_small", {}),
        ("vit_tiny_patch16_224", dict(out_indices=(1, 3, 5, 7))),
        ("vit_tiny_patch16_224", dict(features_only=False, img_size=96)),
    ],
)
def test_transformers_and_hrnet_get_theirs(name, settings):
    donor = timm.create_model(name)
    for parameter in donor.parameters():
        torch.nn.init.normal_(parameter)  # no initialiser gives these values again
    torch.save(donor.state_dict(), "weights.pth")
    given = {p.flatten()[0].item() for p in donor.parameters()}
    loaded = backbone(name, "weights.pth", **settings).named_parameters()
    assert {key for key, p in loaded if p.flatten()[0].item() not in given} <= {
        "timm_model.pos_embed"
    }


@pytest.mark.parametrize(
    ("model", "donor", "fault"),
    [
        ("pvt_v2_b0", "resnet10t", "is missing"),
        ("pvt_v2_b0", "pvt_v2_b1", r"is \(64, 3, 7, 7\), not \(32, 3, 7, 7\)"),
        ("resnet18", "resnet34", "is extra"),
    ],
)
def test_weights_of_another_model_are_refused(model, donor, fault):
    torch.save(timm.create_model(donor).state_dict(), "other.pth")
    with pytest.raises(InputError, match=rf"(?s)other\.pth does not fit {model}.*{fault}"):
        backbone(model, "other.pth")


def test_weights_that_cannot_be_had_stop_the_run(monkeypatch):
    def offline(name):
        raise ConnectionError("no network")

    monkeypatch.setattr(timm.models, "load_state_dict_from_hf", offline)
    Path("page.pth").write_text("<html>")
    for file in (None, "absent.pth", "page.pth"):
        with pytest.raises(InputError, match=r"(?s)timm/pvt_v2_b0.*init_cfg\.checkpoint=FILE"):
            backbone("pvt_v2_b0", file)
