"""The notation that both papers' equations are written in."""

from contextlib import AbstractContextManager

import torch
from mmcv.cnn import ConvModule
from torch import Tensor, nn
from torch.nn import functional as F

Kernel = tuple[int, int]

BATCH_NORM = {"type": "BN"}


def cbr(in_channels: int, out_channels: int, kernel: int, norm_cfg: dict) -> nn.Module:
    """Convolution, norm and ReLU. Keeps the size."""
    return ConvModule(in_channels, out_channels, kernel, padding=kernel // 2, norm_cfg=norm_cfg)


def cb(
    in_channels: int, out_channels: int, kernel: int, norm_cfg: dict, dilation: int = 1
) -> nn.Module:
    """Convolution and norm, with no activation. Keeps the size."""
    return ConvModule(
        in_channels,
        out_channels,
        kernel,
        padding=dilation * (kernel // 2),
        dilation=dilation,
        norm_cfg=norm_cfg,
        act_cfg=None,
    )


def conv(channels: int, kernel: Kernel, bias: bool = True) -> nn.Conv2d:
    """A dense convolution that keeps the size and the width."""
    return nn.Conv2d(
        channels, channels, kernel, padding=(kernel[0] // 2, kernel[1] // 2), bias=bias
    )


def up(x: Tensor, like: Tensor, align_corners: bool = False) -> Tensor:
    """``x`` resized bilinearly to the height and width of ``like``."""
    with no_autocast(x):  # on a GPU, autocast would widen it to float32
        return F.interpolate(x, like.shape[-2:], mode="bilinear", align_corners=align_corners)


def no_autocast(x: Tensor) -> AbstractContextManager:
    """A context in which operations on ``x``'s device keep their operands' precision."""
    return torch.autocast(x.device.type, enabled=False)


def at_least_float32(x: Tensor) -> Tensor:
    """Widens half precision and leaves float64 alone."""
    return x if x.dtype == torch.float64 else x.float()
