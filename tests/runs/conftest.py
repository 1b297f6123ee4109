from dataclasses import dataclass
from pathlib import Path

import pytest
import timm
from mmengine.registry import init_default_scope
from mmengine.runner import set_random_seed

from cisnet_mmseg import Predictor
from cisnet_mmseg.data.synthetic import write_scenes
from cisnet_mmseg.models.backbones import pretrained
from cisnet_mmseg.zoo.configs import read_config
from cisnet_mmseg.zoo.shipped import find_config

from .commands import cisnet


@dataclass
class Run:
    """A small trained model, its data, and a config that holds every setting."""

    config: str
    checkpoint: str
    data: Path
    backbone: str | None = None

    @property
    def flags(self):
        return ["--model", self.config, "--checkpoint", self.checkpoint]

    def in_torch(self, **settings):
        return Predictor(self.config, self.checkpoint, "cpu", runtime="torch", **settings)

    @property
    def photos(self):
        return sorted((self.data / "Demo/test/images").iterdir())


@pytest.fixture(autouse=True)
def _seeded_offline_in_mmseg(request, monkeypatch):
    init_default_scope("mmseg")
    set_random_seed(0)
    if request.node.get_closest_marker("hub"):
        return

    def refuse(name):
        raise ConnectionError(f"the tests download nothing, but {name} was asked for")

    monkeypatch.setattr(timm.models, "load_state_dict_from_hf", refuse)
    monkeypatch.setattr(pretrained, "get_hf_file_metadata", lambda *_, **__: None)
    monkeypatch.setattr(pretrained, "try_to_load_from_cache", lambda *_: None)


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
    cisnet("train", config, "--work-dir", folder / "work")
    return Run(str(config), str(folder / "work/epoch_5.pth"), folder / "data")


@pytest.fixture(scope="session")
def frozen(run, tiny_vit, tmp_path_factory):
    """The recipe for one look on a tiny frozen backbone, with two epochs on eight images."""
    return tiny_run("cisnet_dinov2-s_camo-518", run, tiny_vit, tmp_path_factory.mktemp("frozen"))


@pytest.fixture(scope="session")
def checked(run, tiny_vit, tmp_path_factory):
    """Likewise for the recipe of ``small``, with its check and its search."""
    backbone = tiny_vit | dict(class_token=True)
    return tiny_run("small", run, backbone, tmp_path_factory.mktemp("checked"))


def tiny_run(name, run, tiny_vit, folder):
    cfg = read_config(name)
    if "presence_head" in cfg.model:
        cfg.model.presence_head.in_channels = 32
    cfg.model.update(precision="float32", backbone=tiny_vit)
    cfg.model.neck.update(in_channels=64, width=16)
    cfg.train_dataloader.dataset.pipeline[-2].size = 56
    cfg.test_pipeline[1].scale = cfg.test_dataloader.dataset.pipeline[1].scale = (56, 56)
    for loader in (cfg.train_dataloader, cfg.test_dataloader):
        loader.dataset.update(sets=["Demo"], data_root=str(run.data))
    cfg.train_dataloader.update(batch_size=4, dataset=dict(indices=8))
    cfg.train_cfg.max_epochs = 2
    cfg.dump(folder / "frozen.py")
    cisnet("train", folder / "frozen.py", "--work-dir", folder / "work")
    return Run(
        str(folder / "frozen.py"),
        str(folder / "work/epoch_2.pth"),
        run.data,
        tiny_vit["checkpoint"],
    )


@pytest.fixture(params=["run", "frozen"])
def either(request):
    return request.getfixturevalue(request.param)
