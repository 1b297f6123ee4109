"""A stored model says what it is, and can say nothing else."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from mmseg.registry import MODELS
from safetensors.torch import load_file, save_file

from cisnet_mmseg import ModelError, Predictor
from cisnet_mmseg.apis import publish
from cisnet_mmseg.apis.vetting import vet
from cisnet_mmseg.engine.contradictions import contradictions
from cisnet_mmseg.engine.weight_files import write_weights
from cisnet_mmseg.inference.extras import installed
from cisnet_mmseg.zoo.configs import read_config
from cisnet_mmseg.zoo.description import Description
from cisnet_mmseg.zoo.shipped import shipped_configs
from cisnet_mmseg.zoo.version1 import from_config_text

from .commands import SHORT, cisnet, load, maps_in, refusal, scores_in


def described(name):
    return Description.of_config(read_config(name), "", "", 0.5)


def test_a_folder_a_checkpoint_and_a_published_file_need_no_config(either):
    shutil.copytree(Path(either.checkpoint).parent, "mine", ignore=shutil.ignore_patterns("*.py"))
    cisnet("publish", "mine", "--out", "mine.safetensors")
    expected = either.in_torch()(either.photos[0]).probability
    for arguments in (["mine"], ["mine.safetensors"], [None, either.checkpoint]):
        predict = Predictor(*arguments, runtime="torch", backbone=either.backbone, device="cpu")
        assert np.array_equal(predict(either.photos[0]).probability, expected)
    assert "/" not in predict.description.to_json()

    own = ["--images", either.photos[0].parent, "--masks", either.data / "Demo/test/masks"]
    if either.backbone:
        own += ["--cfg-options", f"model.backbone.checkpoint={either.backbone}"]
    cisnet("test", "mine", *own, "--work-dir", "alone")
    cisnet("test", either.config, "mine", *own, "--work-dir", "with_config")
    assert scores_in("alone")["S"] == scores_in("with_config")["S"]


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("decode_head.pairing", "adjacent"),
        ("decode_head.num_heads", 2),
        ("decode_head.in_index", (0, 1, 3, 2)),
        ("backbone.blocks", (2, 2)),
        ("backbone.model_name", "vit_base_patch14_dinov2"),
        ("data_preprocessor.bgr_to_rgb", False),
    ],
)
def test_a_config_of_the_same_shapes_is_refused_with_its_setting(setting, value, frozen, capsys):
    cfg = read_config(frozen.config)
    cfg.merge_from_dict({f"model.{setting}": value})
    cfg.dump("other.py")
    cisnet("publish", frozen.checkpoint, "--out", "w.safetensors")
    for command in (
        ["test", "other.py", "w.safetensors"],
        ["test", "other.py", frozen.checkpoint, "--tta"],
        ["train", "other.py", "--resume", "--cfg-options", f"load_from={frozen.checkpoint}"],
        ["predict", frozen.photos[0], "--out", "o", *frozen.flags, "--model", "other.py"],
    ):
        assert f"model.{setting} is {value!r} in the config" in refusal(capsys, *command)


def test_fine_tuning_may_change_the_head_but_not_the_frozen_backbone(frozen, capsys):
    tune = ["train", frozen.config, "--load-from", frozen.checkpoint, "--cfg-options", *SHORT]
    assert "blocks" in refusal(capsys, *tune, "model.backbone.blocks=2,2")
    cisnet(*tune, "model.decode_head.pairing=adjacent")
    predict = Predictor("work_dirs/frozen", runtime="torch", backbone=frozen.backbone)
    assert predict.description.model["decode_head"]["pairing"] == "adjacent"


def test_test_time_settings_and_spelt_out_defaults_are_no_contradiction(frozen):
    head = "sharpen=1.0 threshold=0.3 pairing=cross in_index=0,1,2,3 norm_cfg.type=BN"
    options = [f"model.decode_head.{x}" for x in head.split()]
    options += ["model.precision=auto", "model.neck.dropout=0.5", "model.backbone.img_size=70"]
    options += ["test_dataloader.dataset.pipeline.1.scale=70"]
    cisnet("test", frozen.config, frozen.checkpoint, "--out", "a", "--cfg-options", *options)
    cisnet("test", frozen.config, frozen.checkpoint, "--out", "b")
    assert not np.array_equal(maps_in("a"), maps_in("b"))


def test_no_two_ablations_pass_for_each_other():
    names = [name for name in shipped_configs() if "_no" in name and "lossnet" not in name]
    models = [described(name).model for name in ("cisnet_pvtv2-b2_704", *names)]
    for i, a in enumerate(models):
        assert [j for j, b in enumerate(models) if not any(contradictions(a, b))] == [i]


def test_every_shipped_config_is_described_whole():
    for name in shipped_configs():
        cfg = read_config(name)
        description = Description.of_config(cfg, "", "", 0.5)
        assert Description.from_json(description.to_json(), name) == description
        vet(description, name)
        if "mixed" in cfg.filename:
            assert from_config_text(cfg.pretty_text).model == description.model
            own, alone = (MODELS.build(x) for x in (cfg.model, description.settings()))
            assert {k for k in own.state_dict() if "auxil" not in k} == alone.state_dict().keys()


def test_another_backbone_of_the_same_shapes_is_refused(frozen, capsys):
    weights = load_file(frozen.backbone)
    torch.save(weights, "same.pth")
    Predictor(frozen.checkpoint, runtime="torch", backbone="same.pth")
    weights["blocks.1.mlp.fc1.bias"] += 0.01
    save_file(weights, "other.safetensors")
    with pytest.raises(ModelError, match=r"other\.safetensors holds other weights"):
        Predictor(frozen.checkpoint, runtime="torch", backbone="other.safetensors")
    options = ["--cfg-options", "model.backbone.checkpoint=other.safetensors"]
    assert "other weights" in refusal(capsys, "test", frozen.config, frozen.checkpoint, *options)


def test_mmsegs_own_timm_backbone_downloads_nothing(run):
    cfg = read_config(run.config)
    cfg.model.backbone.update(type="TIMMBackbone", pretrained=False)
    write_weights(
        load(run.checkpoint), Path("w.safetensors"), Description.of_config(cfg, "", "", 0.5)
    )
    assert Predictor("w.safetensors", runtime="torch")(run.photos[0]).mask.any()


def test_the_hub_is_asked_for_the_pinned_revision():
    with pytest.raises(ModelError, match=r"lvd142m@4610ca14\w{32} was asked for"):
        Predictor("small", runtime="torch")


def test_the_name_the_licence_and_the_threshold_travel(run):
    publish(run.checkpoint, "first.safetensors", name='Moths & "others"', licence="CC0")
    options = ["--cfg-options", *SHORT, "model.decode_head.threshold=0.25"]
    cisnet("train", run.config, "--load-from", "first.safetensors", "--work-dir", "next", *options)
    assert Predictor("first.safetensors", runtime="torch").description.name == 'Moths & "others"'
    files = ["next"]
    if installed("onnx", "openvino"):
        cisnet("export", "--model", "next", "--out", "next.xml")
        files += ["next.xml"]
    for file in files:
        predict = Predictor(file, runtime="torch" if file == "next" else None)
        about = predict.description
        assert (about.name, about.licence, predict.threshold) == ("next", "CC0", 0.25)


def test_weights_with_no_description_ask_for_their_config_and_can_be_given_it(run):
    torch.save(load(run.checkpoint)["state_dict"], "bare.pth")
    with pytest.raises(ModelError, match=r"bare\.pth does not describe its model"):
        Predictor("bare.pth")
    cisnet("publish", "bare.pth", "--config", run.config, "--out", "whole.safetensors")
    assert Predictor("whole.safetensors", runtime="torch")(run.photos[0]).mask.any()


@pytest.mark.parametrize(
    ("part", "settings"),
    [
        ("backbone", dict(type="marker.Backbone")),
        ("backbone", dict(type="marker")),
        ("backbone", dict(type="pathlib.Path")),
        ("backbone", dict(_scope_="marker")),
        ("backbone", dict(norm_layer="marker")),
        ("backbone", dict(model_name="hf-hub:someone/resnet18")),
        ("backbone", dict(model_name="local-dir:.")),
        ("backbone", dict(pretrained=True)),
        ("backbone", dict(checkpoint_path="weights")),
        ("backbone", dict(pretrained_cfg_overlay=dict(file="weights"))),
        ("backbone", dict(init_cfg=dict(type="TimmPretrained"))),
        ("decode_head", dict(norm_cfg=dict(type="marker.Norm"))),
        ("neck", dict(type="CrossEntropyLoss", class_weight="weights.pkl")),
        ("neck", dict(type="LossNet")),
        ("neck", dict(type="mmpretrain.ImageClassifier")),
        ("step", dict(type="LoadImageFromFile")),
        ("step", dict(type="marker.Step")),
        ("step", dict(type="Resize", scale=(10**5, 10**5))),
    ],
)
def test_a_description_imports_fetches_and_opens_nothing(part, settings, run, monkeypatch):
    Path("marker.py").write_text("")
    monkeypatch.syspath_prepend(".")
    checkpoint = load(run.checkpoint)
    about = Description.from_json(checkpoint["meta"]["description"], "")
    if part == "step":
        about.preprocessing.insert(0, settings)
    else:
        about.model.setdefault(part, {}).update(settings)
    write_weights(checkpoint, Path("w.safetensors"), about)
    with pytest.raises(ModelError, match=r"w\.safetensors cannot be used without its config"):
        Predictor("w.safetensors", runtime="torch")
    assert "marker" not in sys.modules


def test_a_damaged_description_is_named(run):
    checkpoint = load(run.checkpoint)
    whole = json.loads(checkpoint["meta"]["description"])
    changes = [{key: value} for key in whole for value in (None, [3], {"()": 1})]
    changes += [dict(model=whole["model"] | {key: 3}) for key in whole["model"]]
    changes += [dict(preprocessing=[dict(type="Resize", scale="large")]), dict(preprocessing=[])]
    for text in ["", "{", "[]", "[" * 10**5, *(json.dumps(whole | x) for x in changes)]:
        checkpoint["meta"]["description"] = text
        torch.save(dict(meta=checkpoint["meta"], state_dict=checkpoint["state_dict"]), "w.pth")
        with pytest.raises(ModelError, match=r"w\.pth|test pipeline"):
            Predictor("w.pth", runtime="torch")
