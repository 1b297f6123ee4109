import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from benchmarks.reference import Reference
from cisnet_mmseg.data.synthetic import write_scenes
from cisnet_mmseg.errors import InputError
from cisnet_mmseg.evaluation import CODMetric

from .commands import SHORT, cisnet, load, maps_in, refusal, scores_in

PAPER_SETS = ["--cfg-options", "test_dataloader.dataset.sets=CHAMELEON,CAMO,NC4K"]


def test_one_row_a_set_with_the_scores_of_the_saved_maps(run, capsys):
    write_scenes(Path("data/NC4K"), 3, seed=4)
    write_scenes(Path("data/CHAMELEON"), 2, seed=5, shape=(70, 120))
    Image.open("data/NC4K/masks/0001.png").resize((131, 120), Image.NEAREST).save(
        "data/NC4K/masks/0001.png"
    )
    outputs = ["--out", "maps", "--report", "report", "--show-dir", "shown", "--work-dir", "work"]
    cisnet("test", run.config, run.checkpoint, "--data-root", "data", *outputs, *PAPER_SETS)

    out, scores = capsys.readouterr().out, scores_in("work")
    assert "so not scored: CAMO" in out
    assert Image.open("maps/NC4K/0001.png").size == (131, 120)
    for name, count in (("CHAMELEON", 2), ("NC4K", 3)):
        reference = Reference()
        for mask in Path("data", name, "masks").iterdir():
            reference.step_files(Path("maps", name, mask.name), mask)
        expected = {key: reference.results()[0][key] for key in ("S", "meanE", "wF", "MAE")}
        assert {key: scores[f"{name}/{key}"] for key in expected} == pytest.approx(
            expected, abs=1e-7
        )
        row = [name, str(count), *(f"{value:.3f}" for value in expected.values())]
        assert row in [line.split() for line in out.splitlines()]

    cisnet("score", "maps", "data", "--json", "scored.json")
    assert (
        json.loads(Path("report/scores.json").read_text())["small"]
        == json.loads(Path("scored.json").read_text())["maps"]
    )
    assert "data:image/jpeg" in Path("report/report.html").read_text()
    assert len(list(Path("shown").rglob("*.png"))) == 5


def test_a_test_run_leaves_the_training_config_alone(run):
    saved = Path(run.checkpoint).with_name("small.py")
    before = saved.read_text()
    cisnet("test", saved, run.checkpoint, "--tta")
    assert saved.read_text() == before


def test_no_test_set_at_all_is_an_error(run, capsys):
    assert "NC4K/{Imgs,GT}" in refusal(capsys, "test", run.config, run.checkpoint, *PAPER_SETS)


@pytest.mark.parametrize("change", ["channels=32", "rounds=1", "fusion=add"])
def test_a_checkpoint_that_does_not_fit_is_an_error(run, capsys, change):
    options = ["--cfg-options", f"model.decode_head.{change}"]
    torch.save(load(run.checkpoint)["state_dict"], "bare.pth")
    assert "bare.pth does not fit" in refusal(capsys, "test", run.config, "bare.pth", *options)


def test_a_checkpoint_that_is_missing_or_cut_short_is_named(run, capsys):
    Path("cut.pth").write_bytes(Path(run.checkpoint).read_bytes()[:100_000])
    Path("empty.pth").touch()
    for name in ("cut.pth", "empty.pth", "absent.pth"):
        assert name in refusal(capsys, "test", run.config, name)


def test_maps_never_replace_masks(run, capsys):
    shutil.copytree(run.data / "Demo/test/masks", "folder/own")
    own = ["--images", run.data / "Demo/test/images", "--masks", "folder/own"]
    assert "somewhere else" in refusal(
        capsys, "test", run.config, run.checkpoint, *own, "--out", "folder"
    )
    assert set(np.unique(maps_in("folder"))) == {0, 255}


def test_identity_tta_equals_none_and_a_flip_is_averaged_in(run):
    def maps(name, *args):
        cisnet("test", run.config, run.checkpoint, "--out", name, *args)
        return maps_in(name)

    plain = maps("plain")
    for name, both in (("identity", 0.0), ("flipped", 1.0)):
        Path(f"{name}.py").write_text(
            f"_base_ = [{run.config!r}]\ntta_pipeline = _base_.tta_pipeline\n"
            f"tta_pipeline[1].transforms[1] = [dict(type='RandomFlip', prob={both})]\n"
        )
        cisnet("test", f"{name}.py", run.checkpoint, "--tta", "--out", name)
    assert np.array_equal(maps_in("identity"), plain)
    assert np.abs(maps_in("flipped") - plain).max() > 10
    assert np.abs(maps("both", "--tta") - (plain + maps_in("flipped")) / 2).max() <= 1


def test_sliding_windows(run):
    slide = [
        "model.test_cfg.mode=slide",
        "model.test_cfg.crop_size=(64,64)",
        "model.test_cfg.stride=(32,32)",
    ]
    cisnet("test", run.config, run.checkpoint, "--out", "whole")
    cisnet("test", run.config, run.checkpoint, "--out", "slid", "--cfg-options", *slide)
    whole, slid = maps_in("whole"), maps_in("slid")
    assert not np.array_equal(whole, slid)
    assert np.corrcoef(whole.ravel(), slid.ravel())[0, 1] > 0.7


def test_eamnet_trains_on_a_last_batch_of_one_and_saves_edges(run, capsys):
    eamnet = ["--work-dir", "work", "--cfg-options", "model.decode_head.type=EAMNetHead"]
    cisnet("train", run.config, *eamnet, *SHORT, "train_dataloader.dataset.indices=5")
    for name, flags in (("plain", []), ("tta", ["--tta"])):
        test = ["test", run.config, "work/epoch_1.pth", *flags]
        cisnet(*test, "--out", f"{name}/alone", *eamnet)
        cisnet(*test, "--out", f"{name}/maps", "--edges", f"{name}/edges", *eamnet)
        edges, maps = maps_in(f"{name}/edges"), maps_in(f"{name}/maps")
        assert np.array_equal(maps, maps_in(f"{name}/alone"))
        assert edges.shape == maps.shape
        assert not np.array_equal(edges, maps)
    assert "EAMNetHead" in refusal(capsys, "test", run.config, run.checkpoint, "--edges", "edges")


def evaluate(logits, label):
    metric = CODMetric(measures=["all"])
    metric.process(None, [dict(seg_logits=dict(data=logits), gt_sem_seg=dict(data=label))])
    return metric.evaluate(1)


def test_the_metric_takes_one_channel_or_two():
    torch.manual_seed(0)
    two, label = torch.randn(2, 30, 40), torch.randint(2, (1, 30, 40))
    assert evaluate(two, label) == pytest.approx(evaluate((two[1:] - two[:1]).sigmoid(), label))
    for logits, labels, message in [
        (torch.randn(3, 30, 40), label, "IoUMetric"),
        (two, label * 255, "values up to 255"),
        (two[:, :20], label, "after Resize"),
        (two * torch.nan, label, "NaN"),
    ]:
        with pytest.raises(InputError, match=message):
            evaluate(logits, labels)
