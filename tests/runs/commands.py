"""Runs the commands and reads what they leave."""

import json
from pathlib import Path

import numpy as np
import torch
from mmengine.logging import MessageHub, MMLogger
from mmengine.visualization import Visualizer
from PIL import Image

from cisnet_mmseg.cli.main import main
from cisnet_mmseg.engine import CODVisualizer

ROOT = Path(__file__).parents[2]
SHORT = ["train_cfg.max_epochs=1", "train_dataloader.dataset.indices=8"]


def forget_earlier_runs():
    """mmengine keeps these by name for the life of a process."""
    for kind in (MMLogger, MessageHub, Visualizer, CODVisualizer):
        kind._instance_dict.clear()


def cisnet(*args):
    forget_earlier_runs()
    assert main([str(arg) for arg in args]) == 0


def refusal(capsys, *args):
    capsys.readouterr()
    forget_earlier_runs()
    assert main([str(arg) for arg in args]) == 1
    return capsys.readouterr().err


def scores_in(work_dir):
    """The latest test run's metrics."""
    return json.loads(max(Path(work_dir).glob("2*/2*.json")).read_text())


def load(checkpoint):
    return torch.load(checkpoint, map_location="cpu", weights_only=True)


def maps_in(folder):
    maps = [np.asarray(Image.open(path)) for path in sorted(Path(folder).rglob("*.png"))]
    assert maps
    return np.stack(maps).astype(int)
