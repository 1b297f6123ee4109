"""Looks inside mmengine's wrappers."""

from typing import Any

from mmengine.runner import Runner
from torch import nn


def unwrap(model: nn.Module) -> Any:
    """The segmentor inside a DDP or TTA wrapper. mmengine's own test knows only the first."""
    while isinstance(inner := getattr(model, "module", None), nn.Module):
        model = inner
    return model


def training_digests(dataset: Any) -> list[str]:
    """The digests of a user's own training images, from the data sets inside any wrappers."""
    if hasattr(dataset, "dataset"):
        return training_digests(dataset.dataset)
    inner = [
        digest for part in getattr(dataset, "datasets", []) for digest in training_digests(part)
    ]
    return inner or getattr(dataset, "digests", [])


def is_training(runner: Runner) -> bool:
    """Whether the run is one of training. By a hook's first call, only that has built its loop."""
    return not isinstance(runner._train_loop, dict | None)
