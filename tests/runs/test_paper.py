"""The walk-through in docs/paper.md, and the parts that it relies on."""

import json
import sys
from pathlib import Path

import pytest
import torch
from mmseg.registry import MODELS

from cisnet_mmseg import ModelError, apis, set_size
from cisnet_mmseg.apis import sweeping
from cisnet_mmseg.inference.extras import installed
from cisnet_mmseg.zoo.configs import read_config

from ..core.test_layouts import unpack
from ..examples import blocks, lay_out_a_users_folder, run_line
from .commands import ROOT, SHORT, cisnet, load, refusal, scores_in

PAGE = (ROOT / "docs/paper.md").read_text()
QUICK = """
set_size(_base_, 64)
model["backbone"] = dict(init_cfg=None)
train_cfg = dict(max_epochs=1)
"""


@pytest.fixture(autouse=True)
def _short_timings(monkeypatch):
    monkeypatch.setattr(apis.costing, "SECONDS", 0)


def test_the_page_runs(monkeypatch):
    monkeypatch.setattr(sys, "path", [x for x in sys.path if x])
    lay_out_a_users_folder()
    for code in blocks(PAGE, "py"):
        name = code.split()[1]
        Path(name).write_text(code + QUICK * (name == "mine.py"))
    for line in "".join(blocks(PAGE, "sh")).splitlines():
        if "export" not in line or installed("onnx", "onnxruntime"):
            run_line(line.replace("0 1 2", "0 1"))
    assert Path("out/photo.png").is_file()
    rows = [line.split(" | ") for line in Path("study/report/table.md").read_text().splitlines()]
    assert [row[0][2:] for row in rows[2:6]] == ["mine", "wide", "CISNet†", "HitNet†"]
    assert float(rows[2][3]) < float(rows[3][3])  # the MACs
    assert "±" in rows[2][5]
    assert Path("study/report/grid.pdf").is_file()


def test_a_sweep_goes_on_and_each_run_is_that_of_its_seed(run, monkeypatch, capsys):
    sweep = ["sweep", run.config, "--out", "s", "--data-root", run.data, "--seeds", 3, 4]
    sweep += ["--cfg-options", *SHORT]
    tested, test = [], sweeping.test

    def failing(config, work, *args, **kwargs):
        tested.append(work.name)
        if len(tested) == 2:
            raise OSError("The power failed.")
        test(config, work, *args, **kwargs)

    monkeypatch.setattr(sweeping, "test", failing)
    assert "power" in refusal(capsys, *sweep)
    trained = {x: x.stat().st_mtime_ns for x in Path("s").rglob("*.pth")}
    cisnet(*sweep)
    assert tested == ["seed3", "seed4", "seed4"]
    assert trained == {x: x.stat().st_mtime_ns for x in Path("s").rglob("*.pth")}
    assert "other settings" in refusal(capsys, *sweep, "optim_wrapper.optimizer.lr=1")

    cisnet("train", run.config, "--seed", 4, "--work-dir", "alone", "--cfg-options", *SHORT)
    alone, *swept = (
        load(f"{x}/epoch_1.pth")["state_dict"]["decode_head.conv_seg.weight"]
        for x in ("alone", "s/runs/small/seed3", "s/runs/small/seed4")
    )
    assert [torch.equal(alone, x) for x in swept] == [False, True]
    seeds = json.loads(Path("s/report/scores.json").read_text())["small"]["Demo"]["seeds"]
    assert seeds[1]["S"] == pytest.approx(scores_in("s/runs/small/seed4")["Demo/S"])


def test_a_test_scores_every_benchmark_that_it_finds_unless_sets_are_named(run):
    for name in ("CAMO", "COD10K"):
        unpack(name, "data")
    assert {"CAMO", "COD10K", "NC4K"} < set(read_config("small").test_dataloader.dataset.sets)
    for flags, expected in (([], {"CAMO", "COD10K"}), (["--sets", "COD10K"], {"COD10K"})):
        cisnet("test", run.checkpoint, "--work-dir", len(flags), *flags)
        keys = scores_in(str(len(flags)))
        assert {key[:-2] for key in keys if key.endswith("/S")} == expected


def test_the_cost_counts_a_frozen_backbone_and_its_attention(frozen):
    def cost(blocks):
        cfg = read_config(frozen.config)
        cfg.model.backbone.blocks, cfg.model.neck.in_channels = blocks, None
        cfg.dump(name := f"tap{blocks[0]}.py")
        return apis.cost(name, "cpu")[0]

    one, two, tokens, width = cost([1]), cost([2]), 17, 32
    assert two.macs - one.macs == 12 * tokens * width**2 + 2 * tokens**2 * width
    assert two.parameters - one.parameters == 12 * width**2 + 15 * width
    assert one.trained == two.trained < one.parameters


def test_unfrozen_blocks_start_pretrained_learn_and_are_saved(frozen, tiny_vit):
    whole, part = (MODELS.build(tiny_vit | dict(unfrozen=n)) for n in (0, 1))
    part.init_weights()
    x = torch.randn(1, 3, 56, 56)
    assert torch.equal(whole(x)[1], part(x)[1])
    options = [*SHORT, "model.backbone.unfrozen=1"]
    cisnet("train", frozen.config, "--work-dir", "w", "--cfg-options", *options)
    saved = load("w/epoch_1.pth")["state_dict"]
    for key, start in part.state_dict().items():
        assert 0 < (saved[f"backbone.{key}"] - start).abs().max() < 0.05
    cisnet("predict", frozen.photos[0], "--out", "o", "--model", "w", "--backbone", frozen.backbone)


@pytest.mark.parametrize("name", ["small", "cisnet_pvtv2-b2_704", "eamnet_r18_camo-256"])
def test_one_call_sets_every_size(name):
    cfg = read_config(name)
    old = cfg.size[0]
    set_size(cfg, 896, train=672)
    assert str(old) not in str({key: x for key, x in cfg.items() if key != "model"})
    assert cfg.model.backbone.get("img_size", 896) == 896
    assert "672" in str(cfg.train_dataloader)
    assert "672" not in str(cfg.test_dataloader)
    with pytest.raises(ModelError, match="set_size"):
        set_size(cfg, 20)
