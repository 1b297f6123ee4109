"""Every shipped config is whole, and the mixed and application ones really train."""

import re
from pathlib import Path

import modelindex
import numpy as np
import pytest
import timm
import torch
import yaml
from mmengine.config import Config
from mmseg.registry import MODELS

from cisnet_mmseg.data.layouts import COUNTS
from cisnet_mmseg.data.options import datasets
from cisnet_mmseg.zoo.shipped import CONFIGS, shipped_configs

from ..core.files import blob, pairs, photo, save
from ..core.test_layouts import unpack
from .commands import ROOT, cisnet, load, scores_in

ALL = list(shipped_configs().values())


def by_name(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


def frozen_features(cfg):
    width = timm.create_model(cfg.model.backbone.model_name).embed_dim
    return torch.zeros(2, 3, 28, 28), torch.zeros(2, width * len(cfg.model.backbone.blocks), 2, 2)


@by_name([path for path in ALL if path.parent.name in ("cisnet", "eamnet")])
def test_the_backbone_fits_the_head(path):
    cfg = Config.fromfile(path)
    with torch.device("meta"):
        model = MODELS.build(cfg.model)
        widths = [x.shape[1] for x in model.neck(frozen_features(cfg))] if model.with_neck else None
    widths = widths or model.backbone.timm_model.feature_info.channels()
    assert widths == model.decode_head.in_channels
    assert cfg.test_pipeline == cfg.test_dataloader.dataset.pipeline
    scales = [step.scale for step in cfg.train_dataloader.dataset.pipeline if "scale" in step]
    if model.with_neck:  # these train on smaller views
        scales = [(cfg.model.backbone.img_size,) * 2]
    assert scales == [cfg.test_pipeline[1].scale] == [cfg.size]
    assert cfg.size in [step.scale for step in cfg.tta_pipeline[1].transforms[0]]
    assert all(set(dataset.sets) <= {*COUNTS, "Demo"} for dataset in datasets(cfg))


def shrink(path, vgg_file):
    """The config with small images and no download, but its own heads, losses and data."""
    cfg = Config.fromfile(path)
    cfg.model.backbone.init_cfg = None
    if cfg.model.backbone.get("model_name") == "pvt_v2_b2":
        cfg.model.backbone.model_name = "pvt_v2_b0"
        cfg.model.decode_head.in_channels = [32, 64, 160, 256]
    losses = cfg.model.decode_head.loss_decode
    if isinstance(losses, list) and len(losses) == 2:
        losses[1].update(checkpoint=vgg_file, size=16)
    for dataset in datasets(cfg):
        for step in dataset.pipeline:
            step.update({key: (64, 64) for key in ("scale", "crop_size") if key in step})
    cfg.train_dataloader.update(batch_size=2, num_workers=0)
    cfg.test_dataloader.num_workers = 0
    cfg.train_cfg.max_epochs = 2
    cfg.dump("small.py")
    return cfg


def train_and_test(*flags):
    cisnet("train", "small.py", "--work-dir", "work", *flags)
    first, second = (load(f"work/epoch_{i}.pth") for i in (1, 2))
    stepped, groups = second["optimizer"]["state"], second["optimizer"]["param_groups"]
    assert len(stepped) == sum(len(group["params"]) for group in groups)
    for key, value in second["state_dict"].items():
        assert value.isfinite().all()
        if key.endswith("conv_seg.weight"):
            assert not torch.equal(value, first["state_dict"][key])
    cisnet("test", "small.py", "work/epoch_2.pth", "--work-dir", "test", *flags)
    return scores_in("test")


@by_name([path for path in ALL if path.parent.name == "mixed" and "ade20k" not in path.stem])
def test_mixed(path, vgg_file, capsys):
    unpack("CAMO", "data")
    cfg = shrink(path, vgg_file)
    assert 0 <= train_and_test()["CAMO/S"] <= 1
    log = capsys.readouterr().out
    assert all(f"decode.loss_{name}" in log for name in ("structure", "lossnet"))
    assert ("aux.loss" in log) == ("auxiliary_head" in cfg.model)


def test_many_classes(vgg_file):
    for split in ("training", "validation"):
        for i in range(2):
            save(f"ade/images/{split}/{i}.jpg", photo(i))
            save(f"ade/annotations/{split}/{i}.png", np.where(blob(), 150, 3).astype(np.uint8))
    shrink(CONFIGS / "mixed/cisnet_r18_ade20k.py", vgg_file)
    assert 0 <= train_and_test("--data-root", "ade")["mIoU"] <= 100


@by_name([path for path in ALL if path.parent.name == "applications"])
def test_applications(path, vgg_file):
    for package in ("CamouflageData", "Kvasir-SEG", "ClinicDB", "PraNet", "Trans10K"):
        unpack(package, "data")
    pairs("data/CamouflageData/img", "data/CamouflageData/gt", ["3"])
    cfg = shrink(path, vgg_file)
    keys = {
        f"{s}/{m}" for s in cfg.test_dataloader.dataset.sets for m in cfg.test_evaluator.measures
    }
    assert keys <= train_and_test().keys()


def test_the_model_index_and_readmes_list_every_config():
    indexed = set()
    for metafile in yaml.safe_load((ROOT / "model-index.yml").read_text())["Import"]:
        for model in yaml.safe_load((ROOT / metafile).read_text())["Models"]:
            assert Path(model["Config"]).stem == model["Name"]
            indexed.add(ROOT / model["Config"])
    papers = [
        p
        for p in ALL
        if p.stem != "cisnet_r10_demo-96"
        and p.relative_to(CONFIGS).parts[0] in ("cisnet", "eamnet")
    ]
    assert {path.resolve() for path in indexed} == {path.resolve() for path in papers}
    for path in ALL:
        readme = CONFIGS / path.relative_to(CONFIGS).parts[0] / "README.md"
        assert re.search(rf"`{re.escape(path.stem)}`", readme.read_text()), path.stem


def test_the_model_index_passes_its_own_check_and_gives_the_weights_their_licence():
    index = modelindex.load(str(ROOT / "model-index.yml"))
    assert index.check(silent=True) == []
    licences = {x.name: x.data["License"] for x in index.collections}
    assert {"non-commercial" in licences[x.in_collection] for x in index.models if x.weights} == {
        True
    }
