"""Runs the examples of a manual, in a folder like the one that they assume."""

import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path
from unittest.mock import patch

import pytest
from PIL import Image

from cisnet_mmseg.data.synthetic import write_scenes
from cisnet_mmseg.io.images import read_image

from .runs.commands import ROOT, cisnet
from .videos import make_video


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def lay_out_a_users_folder():
    write_scenes(Path(), 3, seed=0)
    Path("images").rename("photos")
    Image.open("photos/0000.png").save("photo.jpg")
    make_video("clip.mp4", [read_image("photo.jpg")])
    shutil.copytree("masks", "maps")
    for seed, split in enumerate(("Train", "Test"), 1):
        write_scenes(Path("made"), 2, seed)
        for kind, folder in (("images", f"Images/{split}"), ("masks", "GT")):
            Path("data/CAMO", folder).mkdir(parents=True, exist_ok=True)
            for file in Path("made", kind).iterdir():
                shutil.copy(file, f"data/CAMO/{folder}/{split}{file.name}")
    for file in Path("data/CAMO/GT").glob("Test*"):
        Path("results/method/CAMO").mkdir(parents=True, exist_ok=True)
        shutil.copy(file, "results/method/CAMO")
    Path("configs").symlink_to(ROOT / "configs")


def run_line(line):
    """A `cisnet` command or one of the scripts in `tools`, in this process."""
    program, *args = shlex.split(line, comments=True)
    if program == "cisnet":
        return cisnet(*args)
    with patch.object(sys, "argv", args), pytest.raises(SystemExit) as stop:
        runpy.run_path(str(ROOT / args[0]), run_name="__main__")
    assert stop.value.code == 0
