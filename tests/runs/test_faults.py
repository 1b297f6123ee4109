"""Kills, full disks and diverging losses, each caused on purpose."""

import errno
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from mmengine.hooks import Hook
from mmseg.registry import HOOKS
from torch.testing import assert_close

from cisnet_mmseg import registration
from cisnet_mmseg.errors import InputError

from .commands import SHORT, cisnet, load, refusal

KEEP_ONE = "default_hooks.checkpoint.max_keep_ckpts=1"


def names(folder):
    return sorted(path.name for path in Path(folder).glob("*.pth"))


def test_a_kill_in_the_middle_of_a_write(frozen):
    # The real signal, from the process itself, once half of the second checkpoint is on disk.
    Path("killer.py").write_text(
        "import os, signal, sys\n"
        "from cisnet_mmseg.cli.main import main\n"
        "def fsync(file):\n"
        "    if any(name.endswith('epoch_2.pth') for name in os.listdir('w')):\n"
        "        os.ftruncate(file, 1000)\n"
        "        os.kill(os.getpid(), signal.SIGKILL)\n"
        "os.fsync = fsync\n"
        "main(sys.argv[1:])\n"
    )
    train = ["train", frozen.config, "--work-dir", "w", "--cfg-options", KEEP_ONE]
    done = subprocess.run([sys.executable, "killer.py", *train], capture_output=True)
    assert done.returncode == -signal.SIGKILL
    assert names("w") == [*(path.name for path in Path("w").glob(".partial*")), "epoch_1.pth"]
    shutil.move("w", "moved")
    Path("moved/.partial-export").mkdir()
    cisnet(*train, "--resume", "--work-dir", "moved")
    assert names("moved") == ["epoch_2.pth"]
    # The views and the dropout are random, so this also shows that resuming is exact.
    resumed, unbroken = (
        load(file)["state_dict"] for file in ("moved/epoch_2.pth", frozen.checkpoint)
    )
    assert_close(resumed, unbroken, atol=0, rtol=0)


@pytest.mark.parametrize("doomed", ["epoch_2.pth", "last_checkpoint", "best_MAE_epoch_2.pth"])
def test_a_full_disk_loses_no_checkpoint(doomed, frozen, monkeypatch, capsys):
    best = ["default_hooks.checkpoint.save_best=MAE", "default_hooks.checkpoint.rule=less"]
    train = ["train", frozen.config, "--holdout", 0.3, "--work-dir", "w", "--cfg-options"]
    train += [KEEP_ONE, *best]
    cisnet(*train, "train_cfg.max_epochs=1")
    checkpoint = load("w/epoch_1.pth")
    checkpoint["message_hub"]["runtime_info"]["best_score"] = 2.0  # the next one is better
    torch.save(checkpoint, "w/epoch_1.pth")

    def fsync(_):
        if list(Path("w").glob(f".partial-*-{doomed}")):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        message = refusal(capsys, *train, "--resume")
    assert doomed in message
    assert "No space left" in message
    assert load(Path("w/last_checkpoint").read_text())["optimizer"]
    assert load("w/best_MAE_epoch_1.pth")["state_dict"]
    cisnet(*train, "train_cfg.max_epochs=3", "--resume")
    assert load("w/epoch_3.pth")["meta"]["iter"] == 6
    assert len(list(Path("w").glob("best_*"))) == 1
    assert not list(Path("w").glob(".partial*"))


@HOOKS.register_module(force=True)
class Poison(Hook):
    """Spoils the third step, and keeps the weights as they were before it."""

    def __init__(self, what):
        self.what = what

    def before_train_iter(self, runner, batch_idx, data_batch=None):
        if runner.iter == 2:
            Poison.weights = list(runner.model.parameters())
            Poison.before = [p.detach().clone() for p in Poison.weights]
            Poison.images = [sample.img_path for sample in data_batch["data_samples"]]
            if self.what == "loss":
                data_batch["inputs"][0] = data_batch["inputs"][0] * torch.nan
            else:
                Poison.weights[0].register_hook(lambda gradient: gradient * torch.nan)


@pytest.mark.parametrize("what", ["loss", "gradient"])
@pytest.mark.parametrize("optimizer", ["AdamW", "SGD"])
def test_a_step_that_is_not_finite_changes_nothing_and_names_its_images(
    what, optimizer, run, capsys
):
    Path("bad.py").write_text(
        f"_base_ = [{run.config!r}]\ncustom_hooks = [dict(type='Poison', what={what!r})]\n"
        f"optim_wrapper = dict(optimizer=dict(type={optimizer!r}))\n"
    )
    options = [*SHORT, "train_cfg.max_epochs=2", KEEP_ONE]
    message = refusal(capsys, "train", "bad.py", "--work-dir", "w", "--cfg-options", *options)
    assert "not finite at step 3" in message
    assert all(image in message for image in Poison.images)
    assert_close(Poison.weights, Poison.before, atol=0, rtol=0)
    assert names("w") == ["epoch_1.pth"]


def test_weights_that_overflow_are_not_saved(run, capsys):
    options = [*SHORT, "train_dataloader.dataset.indices=1", "optim_wrapper.optimizer.lr=inf"]
    flags = ["--work-dir", "w", "--cfg-options", *options]
    assert "no longer finite" in refusal(capsys, "train", run.config, *flags)
    assert names("w") == []


def test_a_finished_run_leaves_no_features_behind(frozen):
    assert not list(Path(frozen.checkpoint).parent.glob("features/*"))
    options = ["default_hooks.features.folder=kept", "train_cfg.max_epochs=1"]
    cisnet("train", frozen.config, "--cfg-options", *options)
    assert len(list(Path("kept").iterdir())) == 8


def test_two_stacks_over_each_other_are_named(monkeypatch):
    for name in ("mmcv_lite", "onedl_mmcv"):
        Path(f"site/{name}-1.0.dist-info").mkdir(parents=True)
    monkeypatch.syspath_prepend("site")
    with pytest.raises(InputError, match="pip uninstall mmcv-lite onedl-mmcv"):
        registration.check_one_stack()


def test_a_default_run_prints_no_warning(frozen):
    script = (
        "import sys; from cisnet_mmseg.cli.main import main\n"
        "main(['train', sys.argv[1], '--holdout', '0.3', '--load-from', sys.argv[2]])\n"
        "main(['predict', *sys.argv[3:], '--out', 'out'])"
    )
    files = frozen.config, frozen.checkpoint, frozen.photos[0], *frozen.flags
    done = subprocess.run([sys.executable, "-c", script, *files], capture_output=True, text=True)
    assert "This run predicted 1" in done.stdout
    assert "warn" not in (done.stdout + done.stderr).lower()
