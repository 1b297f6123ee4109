"""Runs the commands and reads what they leave."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
from huggingface_hub import hf_hub_download
from mmengine.logging import MessageHub, MMLogger
from mmengine.visualization import Visualizer
from PIL import Image

from cisnet_mmseg.cli.main import main
from cisnet_mmseg.engine import CODVisualizer
from cisnet_mmseg.zoo.backbones import REVISIONS

ROOT = Path(__file__).parents[2]
SHORT = ["train_cfg.max_epochs=1", "train_dataloader.dataset.indices=8"]


def forget_earlier_runs():
    """mmengine keeps these by name for the life of a process."""
    for kind in (MMLogger, MessageHub, Visualizer, CODVisualizer):
        kind._instance_dict.clear()


def cisnet(*args):
    assert main([str(arg) for arg in args]) == 0


def refusal(capsys, *args):
    capsys.readouterr()
    assert main([str(arg) for arg in args]) == 1
    return capsys.readouterr().err


def fetch_or_skip(repository):
    try:
        hf_hub_download(repository, "model.safetensors", revision=REVISIONS[repository])
    except Exception as error:
        pytest.skip(f"{repository} cannot be had: {error}")


def scores_in(work_dir):
    """The latest test run's metrics."""
    return json.loads(max(Path(work_dir).glob("2*/2*.json")).read_text())


def load(checkpoint):
    return torch.load(checkpoint, map_location="cpu", weights_only=True)


def maps_in(folder):
    maps = [np.asarray(Image.open(path)) for path in sorted(Path(folder).rglob("*.png"))]
    assert maps
    return np.stack(maps).astype(int)
