"""Which of timm's two forms of attention runs."""

from functools import partial
from typing import Any

import torch
from timm.models import pvt_v2, vision_transformer
from torch import Tensor, nn


class AttentionSwitch:
    """Takes plain matrix products for bfloat16 on a CPU, where the fused kernel is half as fast.

    Their logits are rounded to bfloat16, so the keys are centred first. That leaves the softmax
    as it is, and makes the logits small.
    """

    def __init__(self, model: nn.Module) -> None:
        self.fused: list[Any] = []
        for layer in list(model.modules()):
            if isinstance(layer, pvt_v2.Attention) and layer.fused_attn:
                layer.kv.register_forward_hook(partial(_centre_keys, layer, layer.dim))
            elif isinstance(layer, vision_transformer.Attention) and layer.fused_attn:
                layer.k_norm.register_forward_hook(partial(_centre_keys, layer, layer.head_dim))
            else:
                continue
            self.fused.append(layer)

    def select(self, device: torch.device, dtype: torch.dtype | None) -> None:
        """Sets each layer for the calls that follow."""
        for layer in self.fused:
            layer.fused_attn = (device.type, dtype) != ("cpu", torch.bfloat16)


def _centre_keys(layer: Any, width: int, _: nn.Module, __: Any, x: Tensor) -> Tensor:
    """``x`` is (..., tokens, channels): ``width`` channels of keys, then any values."""
    if layer.fused_attn:
        return x
    keys, values = x[..., :width], x[..., width:]
    return torch.cat([keys - keys.mean(dim=-2, keepdim=True), values], dim=-1)
