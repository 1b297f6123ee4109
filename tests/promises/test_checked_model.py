"""A model with a check and a search that release 0.2.0 left on a user's disk."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from cisnet_mmseg import Predictor
from cisnet_mmseg.data.synthetic import write_scenes
from cisnet_mmseg.inference.extras import installed
from cisnet_mmseg.io.images import read_map

from ..runs.commands import ROOT, cisnet, load

HERE = Path(__file__).parent


@pytest.fixture(autouse=True)
def _the_users_disk():
    shutil.copytree(HERE / "release_0_2_0", ".", dirs_exist_ok=True)
    shutil.copy(HERE / "release_0_1_0/backbone.safetensors", ".")


@pytest.mark.parametrize("model", ["mine", "mine.safetensors", "mine.onnx"])
def test_it_predicts_the_map_that_it_did(model):
    settings = dict(runtime="torch", backbone="backbone.safetensors")
    if model == "mine.onnx":
        if not installed("onnxruntime"):
            pytest.skip("needs the onnx extra")
        settings = dict(runtime="onnxruntime")
    result = Predictor(model, **settings)(ROOT / "tests/formats/photo.png")
    expected = read_map("map.png").astype(int)
    assert np.ptp(expected) > 100
    assert np.abs(result.levels - expected).max() <= 2


def test_it_resumes_from_its_own_config():
    write_scenes(Path(), 10, seed=7)
    flags = ["--images", "images", "--masks", "masks", "--resume"]
    cisnet("train", "mine/checked.py", *flags, "--cfg-options", "train_cfg.max_epochs=101")
    assert load("mine/epoch_101.pth")["optimizer"]["state"][0]["step"] == 202
