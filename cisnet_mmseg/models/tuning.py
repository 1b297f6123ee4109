"""Options that trade start-up time for speed, or speed for memory."""

from collections.abc import Callable
from typing import Any

import torch
from torch import nn

from ..errors import InputError


def compile_method(module: nn.Module, name: str) -> None:
    """Compiles a method from its second call on, with CUDA graphs on a GPU.

    The first call runs as it is, because frozen networks load their weights in it.
    """
    eager: Callable = getattr(module, name)

    def first(*args: Any) -> Any:
        result = eager(*args)
        mode = "reduce-overhead" if next(module.parameters()).is_cuda else None
        setattr(module, name, torch.compile(eager, mode=mode, dynamic=False))
        return result

    setattr(module, name, first)


def recompute_activations(backbone: nn.Module, stages: int) -> None:
    """Turns on timm's activation checkpointing: in all, if the family has no switch a stage."""
    able: list[Any] = [m for m in backbone.modules() if hasattr(m, "grad_checkpointing")]
    if not able:
        raise InputError(f"{type(backbone).__name__} cannot recompute. Remove model.recompute.")
    for module in able[1 : stages + 1] or able:  # the first holds the others
        module.grad_checkpointing = True
