"""Looks inside mmengine's wrappers."""

from typing import Any

from torch import nn


def unwrap(model: nn.Module) -> Any:
    """The segmentor inside a DDP or TTA wrapper. mmengine's own test knows only the first."""
    while isinstance(inner := getattr(model, "module", None), nn.Module):
        model = inner
    return model
