"""EAMNet's edge-induced integrity aggregation."""

from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .layers import BATCH_NORM, at_least_float32, cb, cbr, no_autocast, up


class EIA(nn.Module):
    """Makes this level's mask feature from ``s``, the coarser one, and this level's edges."""

    def __init__(self, channels: int, norm_cfg: dict = BATCH_NORM) -> None:
        super().__init__()
        cb3 = partial(cb, out_channels=channels, kernel=3, norm_cfg=norm_cfg)
        self.fine = cbr(channels, channels, 3, norm_cfg)
        self.coarse = cbr(channels, channels, 3, norm_cfg)
        self.fine_mirror = cb3(channels)
        self.coarse_mirror = cb3(channels)
        self.inject = nn.Sequential(cb3(3 * channels), cb3(channels))
        self.scales = nn.ModuleList(
            [
                cb3(channels),
                nn.Sequential(cb3(channels), cb3(channels, dilation=3)),
                nn.Sequential(cb3(channels), cb3(channels, dilation=5)),
            ]
        )
        self.gather = nn.Sequential(cb3(3 * channels), cb3(channels))
        self.skip = cb3(channels)
        narrow = channels // 8
        # On one value a channel, the 1x1 convolutions are linear layers.
        self.gate = nn.Sequential(
            nn.Linear(channels, narrow),
            nn.LayerNorm(narrow),
            nn.ReLU(),
            nn.Linear(narrow, channels),
        )
        self.out = cb3(channels)

    def forward(self, s: Tensor, mask: Tensor, edge: Tensor) -> Tensor:
        p, q = self.fine(s), self.coarse(mask)
        m1 = F.relu(p * up(self.coarse_mirror(q), p))
        m2 = F.relu(up(q, p) * self.fine_mirror(p))
        z = self.inject(torch.cat([m1, m2, edge], dim=1))

        r = torch.cat([scale(z) for scale in self.scales], dim=1)
        y = F.relu(self.gather(r) + self.skip(z))
        with no_autocast(y):  # the sum over pixels overflows float16
            n = (at_least_float32(y).square().sum(dim=(2, 3)) + 1e-5).sqrt()
            g = self.gate(n)[:, :, None, None]
        return self.out(y * (1 + g).to(y.dtype))
