import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """CAMO, CVC-ClinicDB and published maps. See docs/development.md."""
    if not os.environ.get("CISNET_TEST_DATA"):
        pytest.skip("CISNET_TEST_DATA names no folder of real data")
    return Path(os.environ["CISNET_TEST_DATA"]).resolve()


@pytest.fixture(scope="session")
def dinov2():
    from .runs.commands import fetch_or_skip

    fetch_or_skip("timm/vit_small_patch14_dinov2.lvd142m")


@pytest.fixture(scope="session")
def vgg_file(tmp_path_factory):
    """Random weights in the shape of VGG-16's first ten convolutions."""
    import torch

    generator = torch.Generator().manual_seed(0)
    widths = [3, 64, 64, 128, 128, 256, 256, 256, 512, 512, 512]
    weights = {}
    for i, layer in enumerate([0, 2, 5, 7, 10, 12, 14, 17, 19, 21]):
        shape = widths[i + 1], widths[i], 3, 3
        scale = (2 / (9 * widths[i])) ** 0.5
        weights[f"features.{layer}.weight"] = torch.randn(shape, generator=generator) * scale
        weights[f"features.{layer}.bias"] = torch.randn(shape[0], generator=generator) * 0.1
    path = tmp_path_factory.mktemp("vgg") / "vgg16.pth"
    torch.save(weights, path)
    return str(path)


@pytest.fixture(scope="session")
def tiny_vit(tmp_path_factory):
    """The config of a ``FrozenViT`` with two narrow blocks, whose random weights are in a file."""
    import timm
    import torch
    from safetensors.torch import save_file

    torch.manual_seed(0)
    shape = dict(model_name="vit_small_patch14_dinov2", embed_dim=32, depth=2, num_heads=2)
    path = tmp_path_factory.mktemp("vit") / "model.safetensors"
    save_file(timm.create_model(**shape, init_values=1.0, img_size=70).state_dict(), path)
    return dict(shape, type="FrozenViT", img_size=56, blocks=(1, 2), checkpoint=str(path))


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, tmp_path_factory, monkeypatch):
    """Whatever a test writes by a relative path, or caches, stays out of the checkout and home."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CISNET_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))


def pytest_configure(config):
    # pytest-xdist's processes inherit this. With more threads than cores, torch crawls.
    if config.getoption("numprocesses", None):
        os.environ["OMP_NUM_THREADS"] = "1"


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        import torch

        if not torch.cuda.is_available():
            pytest.skip("no CUDA device")
