import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from mmengine.config import Config
from torch.testing import assert_close

from cisnet_mmseg.data.synthetic import write_scenes
from cisnet_mmseg.zoo.shipped import find_config

from .commands import SHORT, cisnet, load, refusal, scores_in

PAPER = find_config("cisnet_pvtv2-b2_704")


def with_hub_weights(run):
    Path("hub.py").write_text(
        f"_base_ = [{run.config!r}]\n"
        "model = dict(backbone=dict(init_cfg=dict(_delete_=True, type='TimmPretrained')))\n"
    )
    return "hub.py"


def test_the_demo_learns(capsys):
    cisnet("demo", "--work-dir", "demo", "--epochs", 3)
    assert scores_in("demo")["Demo/S"] > 0.8
    assert "Set   Images      S  meanE     wF    MAE" in capsys.readouterr().out
    assert Path("demo/demo.png").stat().st_size > 10_000


def test_checkpoints_hold_only_tensors_and_plain_values(run):
    def kinds(value):
        if isinstance(value, dict | list | tuple):
            items = [*value, *value.values()] if isinstance(value, dict) else value
            return {type(value).__name__}.union(*map(kinds, items))
        return {type(value).__name__}

    plain = {"dict", "OrderedDict", "list", "tuple", "str", "int", "float", "bool", "NoneType"}
    assert kinds(load(run.checkpoint)) <= plain | {"Tensor"}


def test_a_resumed_run_ends_like_an_unbroken_one_and_downloads_nothing(run):
    shutil.copy(Path(run.checkpoint).with_name("epoch_4.pth"), "epoch_4.pth")
    Path("last_checkpoint").write_text("epoch_4.pth")
    cisnet("train", with_hub_weights(run), "--work-dir", ".", "--resume")
    resumed, unbroken = load("epoch_5.pth"), load(run.checkpoint)
    assert resumed["meta"]["iter"] == unbroken["meta"]["iter"]
    assert_close(resumed["state_dict"], unbroken["state_dict"], atol=0, rtol=0)
    cisnet("test", "hub.py", "epoch_5.pth")


def test_a_fresh_run_never_starts_from_scratch_silently(run, capsys):
    assert "init_cfg=None" in refusal(capsys, "train", with_hub_weights(run))
    stock = ["model.backbone.init_cfg.type=Pretrained", "model.backbone.init_cfg.checkpoint=x.pth"]
    assert "TimmPretrained" in refusal(capsys, "train", "hub.py", "--cfg-options", *stock)


def test_a_fresh_run_keeps_an_earlier_runs_checkpoints(run):
    Path("work").mkdir()
    shutil.copy(run.checkpoint, "work/epoch_1.pth")
    cisnet("train", run.config, "--work-dir", "work", "--cfg-options", *SHORT)
    (kept,) = Path("work").glob("before_*/epoch_1.pth")
    assert kept.read_bytes() == Path(run.checkpoint).read_bytes()
    assert load("work/epoch_1.pth")["meta"]["epoch"] == 1


def test_no_code_in_a_checkpoint_is_run(run, capsys):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, ("marker",)

    checkpoint = load(run.checkpoint)
    torch.save(checkpoint | dict(extra=MakesAFolder()), "pickled.pth")
    model = ["--model", run.config, "--checkpoint", "pickled.pth"]
    for command in (
        ["test", run.config, "pickled.pth"],
        ["train", run.config, "--load-from", "pickled.pth"],
        ["predict", run.photos[0], "--out", "out", *model],
        ["inspect", run.photos[0], "--out", "out.png", *model],
        ["publish", "pickled.pth", "--out", "out.safetensors"],
    ):
        assert "could run code" in refusal(capsys, *command)
    checkpoint["meta"]["config"] = checkpoint["meta"]["cfg"] = "__import__('os').mkdir('marker')"
    torch.save(checkpoint, "config.pth")
    cisnet("train", run.config, "--resume", "--cfg-options", "load_from=config.pth")
    cisnet("predict", run.photos[0], "--out", "out", *model[:3], "config.pth")
    assert not Path("marker").exists()


def test_the_papers_config_is_the_papers_recipe():
    cfg = Config.fromfile(PAPER)
    assert cfg.optim_wrapper.optimizer == dict(type="AdamW", lr=2e-5, weight_decay=1e-4)
    assert (cfg.train_dataloader.batch_size, cfg.train_cfg.max_epochs) == (4, 100)
    assert cfg.train_dataloader.dataset.sets == ["CAMO", "COD10K"]
    assert "val_dataloader" not in cfg
    assert "save_best" not in cfg.default_hooks.checkpoint


@pytest.mark.parametrize("text", ["", "model = dict(", "_base_ = ['absent.py']", "model = true"])
def test_a_broken_config_is_named(text, capsys):
    Path("mine.py").write_text(text)
    assert "mine.py" in refusal(capsys, "train", "mine.py")


def test_a_shipped_config_runs_in_a_stock_encoder_decoder(run):
    stock = ["--data-root", run.data, "--cfg-options", "model.type=EncoderDecoder"]
    cisnet("train", "cisnet_r10_demo-96", "--work-dir", "w", *stock, *SHORT)
    cisnet("test", "cisnet_r10_demo-96", "w/epoch_1.pth", "--work-dir", "t", *stock)
    assert 0 < scores_in("t")["Demo/S"] < 1


def test_a_missing_training_set_shows_the_folders_and_the_way_on(capsys):
    write_scenes(Path("data/CAMO/x"), 2, seed=0)
    Path("data/CAMO/Images").mkdir()
    Path("data/CAMO/x/images").rename("data/CAMO/Images/Train")
    Path("data/CAMO/x/masks").rename("data/CAMO/GT")
    message = refusal(capsys, "train", "cisnet_pvtv2-b0_704")
    assert "COD10K/Train/{Image,GT_Object}" in message
    assert "--cfg-options train_dataloader.dataset.sets=CAMO" in message


def test_a_file_that_breaks_in_a_worker_is_named_without_a_traceback(run):
    """It has a process of its own, or the loader's forked worker would outlive the test."""
    write_scenes(Path("own"), 4, seed=0)
    Path("own/images/0001.png").write_bytes(Path("own/images/0001.png").read_bytes()[:500])
    own = ["--images", "own/images", "--masks", "own/masks", "--holdout", "0"]
    command = [sys.executable, "-m", "cisnet_mmseg", "train", run.config, *own]
    command += ["--cfg-options", "train_dataloader.num_workers=1"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert "0001.png" in done.stderr
    assert "Traceback" not in done.stderr


def test_fine_tuning_on_two_folders(run, capsys):
    write_scenes(Path("my data"), 12, seed=2)
    write_scenes(Path("other"), 3, seed=3)
    own = ["--images", "my data/images", "--masks", "my data/masks", "--work-dir", "work"]
    tune = ["train", with_hub_weights(run), *own, "--load-from", run.checkpoint, "--resume"]
    cisnet(*tune, "--cfg-options", "train_cfg.max_epochs=1", "optim_wrapper.optimizer.lr=0.0")
    assert "held-out/S" in capsys.readouterr().out
    key = "decode_head.conv_seg.weight"
    assert_close(
        load("work/epoch_1.pth")["state_dict"][key], load(run.checkpoint)["state_dict"][key]
    )
    cisnet(*tune, "--cfg-options", "train_cfg.max_epochs=2")
    assert "resumed epoch: 1," in capsys.readouterr().out

    # The same folders give the held-out part alone; other folders are scored whole.
    cisnet("test", run.config, "work/epoch_2.pth", *own, "--out", "same")
    cisnet("test", "work/hub.py", "work/epoch_2.pth", "--out", "saved")
    held = sorted(path.name for path in Path("same/held-out").iterdir())
    assert 0 < len(held) < 6
    assert held == sorted(path.name for path in Path("saved/held-out").iterdir())
    other = ["--images", "other/images", "--masks", "other/masks"]
    cisnet("test", "work/hub.py", "work/epoch_2.pth", *other, "--out", "all")
    assert len(list(Path("all/own").iterdir())) == 3

    # Neither moving the folder, adding to it nor publishing lets a training image into a test.
    cisnet("publish", "work/epoch_2.pth", "--out", "w.safetensors")
    Path("my data").rename("moved")
    for kind in ("images", "masks"):
        Path(f"other/{kind}/0000.png").rename(f"moved/{kind}/new.png")
    moved = ["--images", "moved/images", "--masks", "moved/masks"]
    cisnet("test", run.config, "w.safetensors", *moved, "--out", "later")
    assert sorted(path.name for path in Path("later/held-out").iterdir()) == [*held, "new.png"]
    unseen = [name.removesuffix(".png") for name in (*held, "new.png")]
    cisnet("test", run.config, "w.safetensors", *moved, "--out", "seen", "--exclude", *unseen)
    assert len(list(Path("seen/trained-on").iterdir())) == 12 - len(held)


def test_the_best_checkpoint_is_chosen_on_held_out_training_images(run, capsys):
    best = ["default_hooks.checkpoint.save_best=S", "default_hooks.checkpoint.rule=greater"]
    cisnet(
        "train", run.config, "--holdout", 0.2, "--work-dir", "work", "--cfg-options", *SHORT, *best
    )
    assert "Demo/test" not in capsys.readouterr().out
    assert "state_dict" in load("work/best_S_epoch_1.pth")


@pytest.mark.parametrize("segmentor", ["CODSegmentor", "EncoderDecoder"])
def test_amp_on_any_hardware(run, segmentor):
    cisnet(
        "train",
        run.config,
        "--amp",
        "--work-dir",
        "w",
        "--cfg-options",
        *SHORT,
        f"model.type={segmentor}",
    )
    assert Config.fromfile("w/small.py").model.precision in ("bfloat16", "float16")
    assert all(torch.isfinite(x).all() for x in load("w/epoch_1.pth")["state_dict"].values())


def test_gradient_accumulation_and_tensorboard(run):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    options = [
        "optim_wrapper.accumulative_counts=2",
        "visualizer.vis_backends.0.type=TensorboardVisBackend",
    ]
    cisnet(
        "train",
        run.config,
        "--work-dir",
        "w",
        "--cfg-options",
        *SHORT,
        *options,
    )
    checkpoint = load("w/epoch_1.pth")
    assert (checkpoint["meta"]["iter"], checkpoint["optimizer"]["state"][0]["step"]) == (2, 1)
    (events,) = Path("w").rglob("events.out*")
    tags = EventAccumulator(str(events)).Reload().Tags()["scalars"]
    assert {"decode.loss_structure_bce", "decode.loss_structure_iou", "decode.iou"} <= set(tags)
