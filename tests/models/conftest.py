import pytest
import torch
from mmengine.registry import init_default_scope

from cisnet_mmseg.models.backbones import pretrained


@pytest.fixture(autouse=True)
def _seeded_in_mmseg(monkeypatch):
    monkeypatch.setattr(pretrained, "get_hf_file_metadata", lambda *_, **__: None)
    monkeypatch.setattr(pretrained, "try_to_load_from_cache", lambda *_: None)
    init_default_scope("mmseg")
    torch.manual_seed(0)
