"""A fine-tune that release 0.1.0 left on a user's disk."""

import hashlib
import shutil
from pathlib import Path

import numpy as np
import pytest
from mmseg.registry import MODELS
from safetensors.torch import save_file

from cisnet_mmseg import Predictor
from cisnet_mmseg.data.synthetic import write_scenes
from cisnet_mmseg.io.images import read_map
from cisnet_mmseg.zoo.configs import read_config
from cisnet_mmseg.zoo.version1 import VERSION_1_MODELS, by_shapes

from ..runs.commands import ROOT, SHORT, cisnet, load, refusal, scores_in

STORED = Path(__file__).parent / "release_0_1_0"
PHOTO = ROOT / "tests/formats/photo.png"
OWN = ["--images", "images", "--masks", "masks"]
FILES = ["mine/epoch_32.pth", "mine.safetensors"]


@pytest.fixture(autouse=True)
def _the_users_disk():
    shutil.copytree(STORED, ".", dirs_exist_ok=True)
    write_scenes(Path(), 10, seed=7)


def predicts_as_before(*flags):
    cisnet("predict", PHOTO, "--out", "out", *flags)
    expected = read_map("map.png").astype(int)
    assert np.ptp(expected) > 100
    return np.abs(read_map("out/photo.png") - expected).max() <= 1


@pytest.mark.parametrize("file", FILES)
def test_it_predicts_the_map_that_it_did(file):
    assert predicts_as_before("--model", "mine/frozen.py", "--checkpoint", file)


@pytest.mark.parametrize("file", FILES)
def test_it_scores_as_it_did_on_the_image_that_it_held_out(file):
    cisnet("test", "mine/frozen.py", file, *OWN, "--out", "maps", "--work-dir", "test")
    assert [str(path) for path in Path("maps").rglob("*.png")] == ["maps/held-out/0008.png"]
    assert scores_in("test")["S"] == pytest.approx(0.7203, abs=2e-4)


def test_it_resumes_on_the_split_that_it_had():
    cisnet("train", "mine/frozen.py", *OWN, "--resume", "--cfg-options", "train_cfg.max_epochs=33")
    before, after = (load(f"mine/epoch_{epoch}.pth") for epoch in (32, 33))
    assert after["optimizer"]["state"][0]["step"] == 66
    assert after["meta"]["dataset_meta"] == before["meta"]["dataset_meta"]


@pytest.mark.parametrize("file", FILES)
def test_it_can_be_fine_tuned(file):
    options = ["--cfg-options", "train_cfg.max_epochs=1", "optim_wrapper.optimizer.lr=0.0"]
    cisnet("train", "mine/frozen.py", *OWN, "--load-from", file, "--work-dir", "next", *options)
    old, new = (load(name)["state_dict"] for name in (FILES[0], "next/epoch_1.pth"))
    assert new["decode_head.conv_seg.weight"].equal(old["decode_head.conv_seg.weight"])


def test_a_written_config_builds_its_model():
    model = MODELS.build(read_config("small.py").model)
    assert model.neck.reduce.conv.weight.shape == (192, 1536, 1, 1)


def test_its_checkpoint_needs_no_config_and_refuses_a_wrong_one(capsys):
    cisnet("publish", "mine", "--out", "again.safetensors")
    for model in ("mine", "again.safetensors"):
        assert predicts_as_before("--model", model, "--backbone", "backbone.safetensors")
    test = ["test", "mine/frozen.py", FILES[0], *OWN, "--cfg-options"]
    assert "pairing" in refusal(capsys, *test, "model.decode_head.pairing=adjacent")


@pytest.mark.parametrize(
    ("name", "shapes"), [("small", "76fcb302eb3a067e"), ("base", "e0406df85a9d92c5")]
)
def test_the_networks_of_version_1_are_kept(name, shapes):
    state = MODELS.build(VERSION_1_MODELS[name].settings()).state_dict()
    listed = repr(sorted((key, tuple(x.shape)) for key, x in state.items()))
    assert hashlib.sha256(listed.encode()).hexdigest()[:16] == shapes
    assert by_shapes(state).name == name


@pytest.mark.hub
def test_a_published_fine_tune_of_small_opens_after_small_has_changed(dinov2):
    state = MODELS.build(read_config("small.py").model).state_dict()
    state = {key: x.contiguous() for key, x in state.items()}
    save_file(state, "old.safetensors", dict(cisnet_format="1", dataset_meta="{}"))
    expected = Predictor("small.py", "old.safetensors", runtime="torch")(PHOTO).probability
    for model in (None, "small"):
        found = Predictor(model, "old.safetensors", runtime="torch")(PHOTO).probability
        assert np.array_equal(found, expected)
    two = [
        "--cfg-options",
        "test_dataloader.dataset.indices=1",
        *SHORT,
        "train_dataloader.dataset.indices=2",
    ]
    cisnet("test", "small", "old.safetensors", *OWN, *two)
    cisnet("train", "small", "--load-from", "old.safetensors", *OWN, "--holdout", 0, *two)


@pytest.mark.hub
def test_a_written_config_of_small_still_takes_the_shipped_weights(dinov2):
    named = Predictor("cisnet_dinov2-s_camo-518", runtime="torch")(PHOTO).probability
    assert np.array_equal(Predictor("small.py", "small", runtime="torch")(PHOTO).probability, named)
    options = ["--cfg-options", *SHORT, "train_dataloader.dataset.indices=2"]
    cisnet("train", "small.py", "--load-from", "small", *OWN, "--holdout", 0, *options)
