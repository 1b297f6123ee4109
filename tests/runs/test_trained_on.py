"""An image that the weights have learnt from is never scored as held out."""

import shutil
from pathlib import Path

import pytest
from PIL import Image

from cisnet_mmseg.data.synthetic import write_scenes

from .commands import cisnet

ONE_EPOCH = ["--cfg-options", "train_cfg.max_epochs=1"]


@pytest.fixture(autouse=True)
def _folders():
    for seed, name in enumerate("ab", 5):
        write_scenes(Path(name), 8, seed)


def own(name):
    return ["--images", f"{name}/images", "--masks", f"{name}/masks"]


def scored_as(*args):
    out = Path(f"maps{len(list(Path().glob('maps*')))}")
    cisnet("test", *args, "--out", out)
    return {folder.name: len(list(folder.iterdir())) for folder in out.glob("[!.]*")}


def test_a_second_fine_tune_remembers_the_first(run, capsys):
    train = ["train", run.config, *ONE_EPOCH]
    cisnet(*train, *own("a"), "--holdout", 0, "--work-dir", "first")
    cisnet("publish", "first/epoch_1.pth", "--out", "first.safetensors")
    tune = [*train, "--load-from", "first.safetensors"]
    cisnet(*tune, *own("b"), "--work-dir", "second")
    assert scored_as(run.config, "second/epoch_1.pth", *own("a")) == {"trained-on": 8}

    capsys.readouterr()
    cisnet(*tune, *own("a"), "--work-dir", "again")
    assert "held-out/S" not in (log := capsys.readouterr().out)
    assert "trained-on/S" in log
    assert list(scored_as("again/small.py", "again/epoch_1.pth")) == ["trained-on"]


def test_a_resumed_run_remembers_images_that_were_taken_away(run, capsys):
    train = ["train", run.config, *own("a"), "--holdout", 0, "--work-dir", "work"]
    cisnet(*train, *ONE_EPOCH)
    cisnet(*train, "--resume", "--exclude", "0000", "--cfg-options", "train_cfg.max_epochs=2")
    assert "metainfo" not in capsys.readouterr().out
    assert scored_as(run.config, "work/epoch_2.pth", *own("a")) == {"trained-on": 8}


def test_folders_joined_by_stock_wrappers(run):
    Path("joined.py").write_text(
        f"_base_ = [{run.config!r}]\n"
        "one = _base_.train_dataloader.dataset\n"
        "a, b = [dict(one, images=f'{x}/images', masks=f'{x}/masks') for x in 'ab']\n"
        "parts = [a, dict(type='RepeatDataset', times=2, dataset=b)]\n"
        "both = dict(_delete_=True, type='ConcatDataset', datasets=parts)\n"
        "train_dataloader = dict(dataset=both)\n"
    )
    cisnet("train", "joined.py", "--work-dir", "work", *ONE_EPOCH)
    for name in "ab":
        assert scored_as(run.config, "work/epoch_1.pth", *own(name)) == {"trained-on": 8}


def test_near_copies_of_training_images_are_no_test(run, capsys):
    for kind, suffix in (("images", "jpg"), ("masks", "png")):
        for path in sorted(Path("a", kind).iterdir()):
            Image.open(path).save(path.with_name(f"again {path.stem}.{suffix}"))
    train = ["train", run.config, *own("a"), "--holdout", 0.25, "--work-dir", "work"]
    cisnet(*train, *ONE_EPOCH)
    cisnet(*train, "--resume", "--cfg-options", "train_cfg.max_epochs=2")
    log = capsys.readouterr().out
    assert log.count("12 for training and 4 held out") == 4
    assert "Left out" not in log

    for kind in ("images", "masks"):
        for path in sorted(Path("a", kind).glob("0*")):
            Image.open(path).resize((80, 80), Image.NEAREST).save(
                path.with_stem(f"new {path.stem}")
            )
    assert scored_as(run.config, "work/epoch_2.pth", *own("a")) == {"held-out": 6}
    assert len({path.stem[-4:] for path in Path("maps0/held-out").iterdir()}) == 2


def test_one_scene_is_trained_on_whole_and_scored_as_such(run, capsys):
    for path in sorted(Path("a/images").iterdir())[1:]:
        shutil.copy("a/images/0000.png", path)
    cisnet("train", run.config, *own("a"), "--work-dir", "work", *ONE_EPOCH)
    log = capsys.readouterr().out
    assert "8 for training and 0 held out" in log
    assert "trained-on/S" in log
