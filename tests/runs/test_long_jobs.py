"""Signals, odd files, full disks, damaged caches and huge photos."""

import errno
import os
import shutil
import signal
import subprocess
import sys
import weakref
from pathlib import Path

import pytest
import torch
from torch.testing import assert_close

from cisnet_mmseg import parallel
from cisnet_mmseg.io import outputs
from cisnet_mmseg.jobs import work
from cisnet_mmseg.models.backbones.feature_cache import FeatureCache

from .commands import cisnet, refusal

COMMAND = [sys.executable, "-m", "cisnet_mmseg"]


@pytest.fixture
def predict(frozen):
    Path("in").mkdir()
    for i in range(40):
        shutil.copy(frozen.photos[0], f"in/{i}.png")
    return ["predict", "in", "--out", "o", "--runtime", "torch", *frozen.flags]


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_stopped_run_cleans_up_and_says_what_it_kept(stop, frozen):
    train = ["train", frozen.config, "--work-dir", "w", "--cfg-options", "train_cfg.max_epochs=999"]
    pipes = dict(stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    # A shell's background job would pass on that it ignores Ctrl-C.
    default = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen([*COMMAND, *train], preexec_fn=default, **pipes) as process:
        next(line for line in process.stdout if "checkpoint at 3 epochs" in line)
        assert list(Path("w/features").iterdir())
        process.send_signal(stop)
        errors = process.communicate()[1]
    assert process.returncode == 128 + stop
    assert "--resume goes on" in errors
    assert "Traceback" not in errors
    assert [*Path("w/features").iterdir(), *Path("w").rglob(".partial*")] == []


def test_one_odd_file_never_stops_a_job(predict, frozen, capsys):
    Path("in/loop.png").symlink_to("loop.png")
    os.mkfifo("in/pipe.png")
    os.mkfifo("in/pipe.mp4")
    Path(os.fsdecode(b"in/caf\xe9.mp4")).write_text("no video")
    Path("in/red\x1b[31m.png").write_text("no picture")
    for length in (238, 255):
        shutil.copy(frozen.photos[0], f"in/{'n' * (length - 4)}.png")
    message = refusal(capsys, *predict, "--masks")
    assert "6 not done" in message
    assert "red\\x1b[31m.png" in message
    assert len(list(Path("o").glob("*.mask.png"))) == 41


def test_a_full_disk_stops_a_job_at_once(predict, monkeypatch, capsys):
    read, taken = work.read_photo, []

    def full(*_, **__):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(work, "read_photo", lambda path: taken.append(path) or read(path))
    monkeypatch.setattr(Path, "replace", full)
    message = refusal(capsys, *predict)
    assert message.count("No space left") == 1
    assert len(taken) < 20
    taken.clear()
    monkeypatch.setattr(outputs.tempfile, "TemporaryFile", full)
    for command in (predict, ["export", "--out", "m.onnx"]):
        assert "free space" in refusal(capsys, *command)
    assert not taken


def test_a_huge_photo_is_alone_in_memory_whatever_the_cores(predict, monkeypatch):
    read, alive, most = work.read_photo, [], []

    def counted(path):
        most.append(sum(photo() is not None for photo in alive))
        alive.append(weakref.ref((photo := read(path)).rgb))
        return photo

    monkeypatch.setattr(parallel, "usable_cores", lambda: 8)
    monkeypatch.setattr(parallel, "PIXELS_AHEAD", 1000)
    monkeypatch.setattr(work, "read_photo", counted)
    cisnet(*predict, "--threads", 8, "--overlays")
    assert len(most) == 40
    assert sorted(most)[35] == 0  # a worker may be a moment late in letting go of one


def test_damaged_features_are_computed_again():
    cache, images = FeatureCache(Path(), 10**6), torch.randn(1, 3, 8, 8)
    expected = cache.features(images, torch.sin, "", torch.float32)
    (file,) = Path().glob("*.features")
    whole = file.read_bytes()
    file.write_bytes(whole[:-50] + bytes(50))
    assert_close(cache.features(images, torch.sin, "", torch.float32), expected, atol=0, rtol=0)
    assert file.read_bytes() == whole


def test_a_reader_that_leaves_costs_no_report(run):
    masks = run.data / "Demo/test/masks"
    read_end, write_end = os.pipe()
    os.close(read_end)
    command = [*COMMAND, "score", masks, masks, "--report", "r"]
    done = subprocess.run(command, stdout=write_end, stderr=subprocess.PIPE)
    os.close(write_end)
    assert (done.returncode, done.stderr) == (0, b"")
    assert Path("r/report.html").is_file()
