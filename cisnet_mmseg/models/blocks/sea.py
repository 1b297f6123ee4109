"""EAMNet's segmentation-induced edge aggregation."""

import torch
from torch import Tensor, nn

from .layers import BATCH_NORM, cb, cbr, up


class Guided(nn.Module):
    """``a + CBR(a * CBR(guide))`` with ``a = CBR(x)``, for two tensors of one shape."""

    def __init__(self, channels: int, norm_cfg: dict) -> None:
        super().__init__()
        self.feature, self.guide, self.mix = (
            cbr(channels, channels, 3, norm_cfg) for _ in range(3)
        )

    def forward(self, x: Tensor, guide: Tensor) -> Tensor:
        a = self.feature(x)
        return a + self.mix(a * self.guide(guide))


class SEA(nn.Module):
    """Makes this level's edge feature from ``e`` and the coarser edge and mask features."""

    def __init__(self, channels: int, norm_cfg: dict = BATCH_NORM) -> None:
        super().__init__()
        self.fine = Guided(channels, norm_cfg)
        self.coarse = Guided(channels, norm_cfg)
        self.lift = cb(channels, channels, 1, norm_cfg)
        self.fuse = nn.Sequential(
            cbr(2 * channels, 2 * channels, 3, norm_cfg), cb(2 * channels, channels, 3, norm_cfg)
        )

    def forward(self, e: Tensor, edge: Tensor, mask: Tensor) -> Tensor:
        # The published network aligns corners here and nowhere else.
        u = self.fine(e, up(mask, e, align_corners=True))
        v = self.lift(up(self.coarse(edge, mask), e, align_corners=True))
        return self.fuse(torch.cat([u, v], dim=1))
