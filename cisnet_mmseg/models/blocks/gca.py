"""EAMNet's guided-residual channel attention."""

import torch
from mmcv.cnn import build_norm_layer
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.modules.batchnorm import _BatchNorm

from .layers import BATCH_NORM, up


def _norm(channels: int, norm_cfg: dict) -> nn.Module:
    return build_norm_layer(norm_cfg, channels)[1]


class Bottleneck(nn.Sequential):
    """Convolution, norm, ReLU, convolution, norm. The convolutions have a bias, as published."""

    def __init__(self, channels: int, inner: int, kernel: int, norm_cfg: dict) -> None:
        super().__init__(
            nn.Conv2d(channels, inner, kernel, padding=kernel // 2),
            _norm(inner, norm_cfg),
            nn.ReLU(inplace=True),
            nn.Conv2d(inner, channels, kernel, padding=kernel // 2),
            _norm(channels, norm_cfg),
        )

    def forward(self, x: Tensor) -> Tensor:
        # One pooled sample has no batch statistics, so it takes the running ones.
        alone = x.shape[0] * x.shape[2] * x.shape[3] == 1
        for layer in self:
            if alone and isinstance(layer, _BatchNorm) and not _synchronised(layer):
                x = F.batch_norm(
                    x,
                    layer.running_mean,
                    layer.running_var,
                    layer.weight,
                    layer.bias,
                    eps=layer.eps,
                )
            else:
                x = layer(x)
        return x


def _synchronised(norm: nn.Module) -> bool:
    return (
        isinstance(norm, nn.SyncBatchNorm)
        and torch.distributed.is_initialized()
        and torch.distributed.get_world_size() > 1
    )


class GCA(nn.Module):
    """Filters the stride-4 ``detail`` feature with a coarser ``guide`` of the same branch."""

    def __init__(self, channels: int, norm_cfg: dict = BATCH_NORM) -> None:
        super().__init__()
        self.squeeze = nn.Conv2d(channels, 1, 1)
        self.gate = nn.Sequential(
            _norm(channels + 1, norm_cfg),
            nn.Conv2d(channels + 1, channels + 1, 1),
            nn.ReLU(inplace=True),
            nn.Conv2d(channels + 1, 1, 1),
            _norm(1, norm_cfg),
            nn.Sigmoid(),
        )
        self.project = nn.Conv2d(channels, channels, 1)
        self.body = Bottleneck(channels, channels, 3, norm_cfg)
        self.local = Bottleneck(channels, channels // 8, 1, norm_cfg)
        self.pooled = Bottleneck(channels, channels // 8, 1, norm_cfg)

    def forward(self, detail: Tensor, guide: Tensor) -> Tensor:
        h = up(self.squeeze(guide), detail)
        # Joined along the last axis, so that a one-channel operand cannot undo channels-last.
        joined = torch.cat([detail.permute(0, 2, 3, 1), h.permute(0, 2, 3, 1)], dim=3)
        d = self.project(detail * (1 + self.gate(joined.permute(0, 3, 1, 2))))

        t = self.body(d)
        return d + t * torch.sigmoid(self.local(t) + self.pooled(t.mean((2, 3), keepdim=True)))
