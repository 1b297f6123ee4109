"""A resumed run does what its config and its flags say."""

import shutil
from pathlib import Path

import pytest

from cisnet_mmseg.data.synthetic import write_scenes

from .commands import cisnet, load, refusal


def rate(checkpoint):
    return load(checkpoint)["optimizer"]["param_groups"][0]["lr"]


@pytest.mark.parametrize(
    "change",
    [
        "",
        "optim_wrapper = dict(optimizer=dict(lr=1e-4))",
        "param_scheduler = [dict(type='MultiStepLR', milestones=[1, 3], gamma=0.5)]",
    ],
)
def test_more_epochs_get_the_rate_of_an_unbroken_run(change, frozen, capsys):
    Path("longer.py").write_text(
        f"_base_ = [{frozen.config!r}]\ntrain_cfg = dict(max_epochs=4)\n{change}"
    )
    cisnet("train", "longer.py", "--work-dir", "unbroken")
    shutil.copytree(Path(frozen.checkpoint).parent, "resumed")
    Path("resumed/last_checkpoint").unlink()
    capsys.readouterr()
    cisnet("train", "longer.py", "--work-dir", "resumed", "--resume")
    log = capsys.readouterr().out
    assert "resumed epoch: 2," in log
    assert "train_cfg.max_epochs was 2, and is 4" in log
    assert rate("resumed/epoch_3.pth") == pytest.approx(rate("unbroken/epoch_3.pth"), rel=1e-9)
    assert rate("resumed/epoch_3.pth") > 1e-6


def test_other_images_are_named_or_refused(frozen, capsys):
    for seed, name in enumerate("ab"):
        write_scenes(Path(name), 4, seed)
    train = ["train", frozen.config, "--work-dir", "w", "--holdout", 0, "--resume"]
    a, b = (["--images", f"{x}/images", "--masks", f"{x}/masks"] for x in "ab")
    cisnet(*train, *a, "--exclude", "0003")
    for other in (b, []):
        assert "shares no image with" in refusal(capsys, *train, *other)
    cisnet(*train, *a)
    log = capsys.readouterr().out
    assert "1 training images are new" in log
    assert "The run is finished" in log


@pytest.mark.parametrize(
    "flag", ["--data-root {}", "--cfg-options test_dataloader.dataset.sets=Demo"]
)
def test_a_flag_wins_over_the_images_of_a_dumped_config(flag, frozen):
    write_scenes(Path(), 5, 0)
    cisnet("train", frozen.config, "--images", "images", "--masks", "masks", "--work-dir", "w")
    cisnet("test", "w/frozen.py", "w", "--out", "maps", *flag.format(frozen.data).split())
    assert [path.name for path in Path("maps").glob("[!.]*")] == ["Demo"]
