import pytest
import torch
from mmengine.registry import init_default_scope

import cisnet_mmseg  # noqa: F401


@pytest.fixture(autouse=True)
def _seeded_in_mmseg():
    init_default_scope("mmseg")
    torch.manual_seed(0)
