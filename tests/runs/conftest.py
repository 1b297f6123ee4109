from dataclasses import dataclass
from pathlib import Path

import pytest
import timm
from mmengine.registry import init_default_scope

from cisnet_cli.main import main
from cisnet_core.data.synthetic import write_scenes
from cisnet_mmseg.shipped import find_config


@dataclass
class Run:
    """A small trained model, its data, and a config that holds every setting."""

    config: str
    checkpoint: str
    data: Path


@pytest.fixture(autouse=True)
def _offline_in_mmseg(monkeypatch):
    init_default_scope("mmseg")

    def refuse(name):
        raise ConnectionError(f"the tests download nothing, but {name} was asked for")

    monkeypatch.setattr(timm.models, "load_state_dict_from_hf", refuse)


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    write_scenes(folder / "data/Demo/train", 64, seed=0)
    write_scenes(folder / "data/Demo/test", 5, seed=1, shape=(81, 110))
    config = folder / "small.py"
    config.write_text(
        f"_base_ = [{str(find_config('cisnet_r10_demo-96'))!r}]\n"
        "model = dict(precision='float32', decode_head=dict(channels=16))\n"
        f"train_dataloader = dict(batch_size=4, dataset=dict(data_root={str(folder / 'data')!r}))\n"
        f"test_dataloader = dict(dataset=dict(data_root={str(folder / 'data')!r}))\n"
        "train_cfg = dict(max_epochs=5)\n"
    )
    assert main(["train", str(config), "--work-dir", str(folder / "work")]) == 0
    return Run(str(config), str(folder / "work/epoch_5.pth"), folder / "data")
