"""The search through each door."""

from pathlib import Path

import numpy as np
import pytest
from mmseg.apis import inference_model, init_model

from cisnet_mmseg import ModelError, Predictor
from cisnet_mmseg.inference.extras import installed

from .commands import cisnet, load, maps_in, refusal


@pytest.mark.parametrize("level", ["fast", "normal", "thorough"])
@pytest.mark.parametrize("kind", ["run", "checked"])
def test_the_maps_of_a_test_are_those_of_predict(kind, level, request):
    run, flags = request.getfixturevalue(kind), ["--search", level, "--min-confidence", 0.01]
    cisnet("test", run.config, run.checkpoint, "--out", "t", *flags)
    cisnet("predict", *run.photos, "--out", "p", "--runtime", "torch", *run.flags, *flags)
    assert np.array_equal(maps_in("t"), maps_in("p"))
    assert maps_in("t").any()


def test_a_papers_model_takes_one_look_unless_it_is_asked_to_zoom(run):
    plain, fast, zoomed = (
        np.stack([x.probability for x in run.in_torch(search=level)(run.photos)])
        for level in (None, "fast", "normal")
    )
    assert np.array_equal(plain, fast)
    assert 0 < np.abs(plain - zoomed).mean() < 0.2


@pytest.mark.skipif(not installed("onnx", "onnxruntime", "openvino"), reason="needs the extras")
@pytest.mark.parametrize("file", ["m.onnx", "m.xml"])
def test_an_export_has_the_check_and_the_search(checked, file):
    cisnet("export", "--out", file, *checked.flags)
    runtime = "onnxruntime" if file == "m.onnx" else None
    exported, in_torch = Predictor(file, runtime=runtime), checked.in_torch()
    assert (exported.search.level, exported.search.min_confidence) == ("normal", 0.5)
    for ours, theirs in zip(exported(checked.photos), in_torch(checked.photos), strict=True):
        assert ours.score == pytest.approx(theirs.score, abs=2e-3)
        assert np.abs(ours.probability - theirs.probability).mean() < 1e-3


def test_fine_tuning_trains_the_check(checked):
    own = [f"--{kind}={checked.data / 'Demo/test' / kind}" for kind in ("images", "masks")]
    options = ["--cfg-options", "train_cfg.max_epochs=1", "train_dataloader.dataset.indices=None"]
    cisnet(
        "train",
        checked.config,
        "--load-from",
        checked.checkpoint,
        *own,
        "--work-dir",
        "w",
        *options,
    )
    old, new = (load(file)["state_dict"] for file in (checked.checkpoint, "w/epoch_1.pth"))
    assert 0 < (old[key := "presence_head.local.weight"] - new[key]).abs().max() < 0.01
    assert "Names to leave out" not in next(Path("w").glob("2*/*.log")).read_text()


def test_test_time_augmentation_takes_no_zoom(checked, capsys):
    test = ["test", checked.config, checked.checkpoint, "--tta"]
    assert "--tta takes one look" in refusal(capsys, *test, "--search", "normal")
    cisnet(*test, "--cfg-options", "test_dataloader.dataset.indices=1", "--out", "t")
    assert maps_in("t").shape == (1, 81, 110)


def test_a_sliding_window_keeps_the_check(checked):
    slide = [f"model.test_cfg.{x}" for x in ("mode=slide", "crop_size=(42,42)", "stride=(14,14)")]
    test = ["test", checked.config, checked.checkpoint, "--min-confidence", 1]
    cisnet(*test, "--out", "t", "--cfg-options", *slide)
    assert 0 < maps_in("t").max() < 128


def test_stock_tools_never_run_a_check_that_the_weights_lack(checked, frozen):
    model = init_model(checked.config, frozen.checkpoint, "cpu")
    with pytest.raises(ModelError, match="the weights have none"):
        inference_model(model, str(checked.photos[0]))
