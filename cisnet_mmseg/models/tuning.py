"""Changes to how a network runs, for speed or for memory, that leave its results as they are."""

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


def use_channels_last(model: nn.Module) -> None:
    """Changes the memory format, in a way that is safe for narrow layers.

    On AVX2, the backward pass of a strided 1 x 1 convolution with under 8 inputs corrupts memory in
    this format (torch 2.16). Such a layer skips the pixels first, which gives the same result.
    """
    # mmengine's own `to` takes no memory format.
    nn.Module.to(model, memory_format=torch.channels_last)  # type: ignore[call-overload]
    for conv in (x for x in model.modules() if isinstance(x, nn.Conv2d) and x.in_channels < 8):
        if (conv.kernel_size, conv.padding) == ((1, 1), (0, 0)) and conv.stride != (1, 1):
            conv.register_forward_pre_hook(partial(_skip_pixels, conv.stride))
            conv.stride = 1, 1


def _skip_pixels(stride: tuple[int, ...], _: nn.Module, inputs: tuple) -> torch.Tensor:
    return inputs[0][..., :: stride[0], :: stride[1]]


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
