"""Options that trade start-up time for speed, or speed for memory."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import nn
from torch.nn.modules.batchnorm import _BatchNorm

from ..errors import InputError


def compile_method(module: nn.Module, name: str, cuda_graphs: Callable[[], bool]) -> None:
    """Compiles a method from its second call on, on a GPU with CUDA graphs if they are allowed.

    The first call runs as it is, because frozen networks load their weights in it.
    """
    eager: Callable = getattr(module, name)

    def first(*args: Any) -> Any:
        result = eager(*args)
        mode = "reduce-overhead" if next(module.parameters()).is_cuda and cuda_graphs() else None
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
    # The second pass comes after the backbone's call has returned, and must update no statistics.
    if momenta := [norm.momentum for norm in _batch_norms(backbone)]:
        backbone.register_forward_pre_hook(partial(_set_momenta, momenta))
        backbone.register_forward_hook(partial(_set_momenta, [0.0] * len(momenta)))


def _set_momenta(momenta: list[Any], backbone: nn.Module, *_: Any) -> None:
    for norm, momentum in zip(_batch_norms(backbone), momenta, strict=True):
        norm.momentum = momentum


def _batch_norms(backbone: nn.Module) -> list[_BatchNorm]:
    """They are looked up each time, since ``sync_bn`` replaces them."""
    return [module for module in backbone.modules() if isinstance(module, _BatchNorm)]
