"""Files that were stored in each format version. They are never written again."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from cisnet_mmseg import Predictor
from cisnet_mmseg.errors import InputError
from cisnet_mmseg.inference.extras import installed
from cisnet_mmseg.io.images import read_map
from cisnet_mmseg.io.levels import to_levels
from cisnet_mmseg.zoo.configs import read_config
from cisnet_mmseg.zoo.formats import FORMAT_KEY, FORMATS
from cisnet_mmseg.zoo.shipped import shipped_configs

from .commands import ROOT, SHORT, cisnet, load, refusal

STORED = ROOT / "tests/formats"
CONFIG = STORED / "tiny.py"


@pytest.mark.parametrize(
    ("kind", "version"), [(kind, v + 1) for kind, last in FORMATS.items() for v in range(last)]
)
def test_every_version_gives_the_map_that_it_gave(kind, version):
    (file,) = STORED.glob(f"{kind}_v{version}.*")
    if kind == "export" and not installed("onnxruntime"):
        pytest.skip("needs the onnx extra")
    alone = kind != "weights" or version > 1
    predict = Predictor(file) if alone else Predictor(CONFIG, file)
    expected = read_map(STORED / "map.png").astype(int)
    assert np.ptp(expected) > 20
    assert np.abs(to_levels(predict(STORED / "photo.png").probability) - expected).max() <= 1


def test_the_first_checkpoint_resumes(run):
    options = [f"load_from={STORED / 'checkpoint_v1.pth'}", "train_cfg.max_epochs=41"]
    flags = ["--resume", "--work-dir", "w", "--data-root", run.data]
    cisnet("train", CONFIG, *flags, "--cfg-options", *options)
    assert load("w/epoch_41.pth")["optimizer"]["state"][0]["step"] == 82


def test_the_first_scores_file_has_todays_layout(run):
    flags = ["--report", "r", "--data-root", run.data]
    cisnet("test", CONFIG, STORED / "weights_v1.safetensors", *flags)
    stored, new = (
        json.loads(Path(f).read_text()) for f in (STORED / "scores.json", "r/scores.json")
    )
    assert new["tiny"]["Demo"] == pytest.approx(stored["tiny"]["Demo"], abs=0.01)


def test_a_later_version_is_refused_by_name():
    save_file(load_file(STORED / "weights_v1.safetensors"), "w.safetensors", {FORMAT_KEY: "99"})
    torch.save(load(STORED / "checkpoint_v1.pth") | dict(meta={FORMAT_KEY: 99}), "w.pth")
    for file in ("w.safetensors", "w.pth"):
        with pytest.raises(InputError, match=rf"{file} has format version 99.*Upgrade"):
            Predictor(CONFIG, file)


@pytest.mark.parametrize("file", ["checkpoint_v1.pth", "weights_v1.safetensors"])
@pytest.mark.parametrize("share", [0, 0.001, 0.5, 0.999])
def test_a_file_that_was_cut_short_is_named(file, share):
    whole = (STORED / file).read_bytes()
    Path(file).write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(InputError, match=rf"Cannot load {file}.*copy it again"):
        Predictor(CONFIG, file)


def test_weights_alone_do_not_resume(run, capsys):
    options = ["--cfg-options", f"load_from={STORED / 'weights_v1.safetensors'}"]
    flags = ["--resume", "--data-root", run.data]
    assert "--load-from" in refusal(capsys, "train", CONFIG, *flags, *options)


def test_a_written_config_is_whole_and_can_be_inherited(run, capsys):
    cisnet("config")
    assert set(shipped_configs()) < set(capsys.readouterr().out.splitlines())
    for name in ("base", "cisnet_r10_demo-96"):
        cisnet("config", name, "--out", f"{name}.py")
        assert "_base_ =" not in Path(f"{name}.py").read_text()
        assert read_config(f"{name}.py").to_dict() == read_config(name).to_dict()
    assert "is there already" in refusal(capsys, "config", "small", "--out", "base.py")
    Path("mine.py").write_text("_base_ = ['cisnet_r10_demo-96.py']")
    cisnet("train", "mine.py", "--data-root", run.data, "--cfg-options", *SHORT)
    assert Path("work_dirs/mine/epoch_1.pth").is_file()
