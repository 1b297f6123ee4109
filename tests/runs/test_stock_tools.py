"""MMSegmentation's own scripts and helpers, on this project's configs."""

import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import mmseg
import numpy as np
import pytest
from mmseg.apis import MMSegInferencer, inference_model, init_model

from cisnet_mmseg.zoo.shipped import find_config

from .commands import SHORT, cisnet, forget_earlier_runs, load, maps_in, scores_in

TOOLS = Path(mmseg.__file__).parent / ".mim/tools"


@pytest.fixture
def stock(monkeypatch):
    def call(script, *args):
        forget_earlier_runs()
        monkeypatch.setattr(sys, "argv", [script, *map(str, args)])
        runpy.run_path(str(TOOLS / script), run_name="__main__")

    return call


@pytest.fixture
def ours(run):
    cisnet("test", run.config, run.checkpoint, "--out", "ours", "--work-dir", "our_run")
    return maps_in("ours")


def test_train_in_a_fresh_process_then_resume(run, stock):
    train = [run.config, "--work-dir", "work", "--cfg-options", *SHORT]
    subprocess.run([sys.executable, TOOLS / "train.py", *train], check=True, capture_output=True)
    stock("train.py", *train, "train_cfg.max_epochs=2", "--resume")
    assert load("work/epoch_2.pth")["meta"]["iter"] == 4
    assert not list(Path("work").glob("before_*"))


def test_test_with_out_and_show_dir(run, stock, ours):
    stock(
        "test.py",
        run.config,
        run.checkpoint,
        "--out",
        "maps",
        "--show-dir",
        "shown",
        "--work-dir",
        "work",
    )
    assert np.array_equal(maps_in("maps"), ours)
    assert scores_in("work")["Demo/S"] == scores_in("our_run")["Demo/S"]
    assert maps_in("shown").shape == (5, 81, 220, 3)


def test_test_with_tta_over_scales(run, stock):
    def maps(*scales):
        name = "s" + "_".join(map(str, scales))
        resizes = [dict(type="Resize", scale=(s, s)) for s in scales]
        Path(f"{name}.py").write_text(
            f"_base_ = [{run.config!r}]\ntta_pipeline = _base_.tta_pipeline\n"
            f"tta_pipeline[1].transforms[0] = {resizes}\n"
        )
        stock("test.py", f"{name}.py", run.checkpoint, "--tta", "--out", name)
        return maps_in(name)

    small, large = maps(88), maps(104)
    assert np.abs(small - large).max() > 4
    np.testing.assert_allclose(maps(88, 104), (small + large) / 2, atol=1)


def levels(sample):
    return (sample.seg_logits.data[0] * 255).round().cpu().numpy()


def test_init_model_and_inference_model(run, ours):
    model = init_model(run.config, run.checkpoint, device="cpu")
    assert model.dataset_meta["classes"] == ("background", "object")
    path = str(run.data / "Demo/test/images/0000.png")
    for image in (path, cv2.imread(path)):
        np.testing.assert_allclose(levels(inference_model(model, image)), ours[0], atol=1)


def test_the_inferencer(run, ours):
    inferencer = MMSegInferencer(run.config, run.checkpoint, device="cpu")
    path = shutil.copy(run.data / "Demo/test/images/0000.png", ".")
    np.testing.assert_allclose(levels(inferencer(path, return_datasamples=True)), ours[0], atol=1)
    inferencer(path, out_dir="out")
    assert (maps_in("out/pred")[0] == (ours[0] > 127)).mean() > 0.999
    assert maps_in("out/vis").shape == (1, 81, 110, 3)


def test_browse_dataset(run, stock):
    stock(
        "misc/browse_dataset.py",
        run.config,
        "--output-dir",
        "out",
        "--not-show",
        "--cfg-options",
        *SHORT,
    )
    assert maps_in("out").shape == (8, 96, 96, 3)


@pytest.mark.skipif(mmseg.__version__ == "1.2.2", reason="its get_flops.py fails on every model")
@pytest.mark.parametrize("config", ["cisnet_pvtv2-b0_704", "eamnet_r18_camo-256"])
def test_get_flops(config, stock, capsys):
    stock("analysis_tools/get_flops.py", find_config(config), "--shape", 64)
    line = next(line for line in capsys.readouterr().out.splitlines() if line.startswith("Flops"))
    assert 0.1 < float(line.split()[1].rstrip("G")) < 2
