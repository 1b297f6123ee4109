"""Enhanced guidance attention (CISNet, Eqs. 3-4)."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ...errors import InputError
from .layers import at_least_float32, cbr, conv, no_autocast, up


class PixelNorm(nn.LayerNorm):
    """Layer norm over each pixel's channels, for (B, C, H, W)."""

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.permute(0, 2, 3, 1)).permute(0, 3, 1, 2)


class LocalContext(nn.Module):
    """The sum of a 1x5, a 5x1 and a 3x3 convolution."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.row = conv(channels, (1, 5))
        self.column = conv(channels, (5, 1))
        self.square = conv(channels, (3, 3))

    def forward(self, x: Tensor) -> Tensor:
        return self.row(x) + self.column(x) + self.square(x)


class EGA(nn.Module):
    """Refines ``level`` with attention across channels, guided by the coarser ``guide``."""

    def __init__(self, channels: int, num_heads: int = 8) -> None:
        super().__init__()
        if num_heads < 1 or channels % num_heads:
            raise InputError(f"num_heads is {num_heads}; it must divide the width, {channels}.")
        self.guide_norm = PixelNorm(channels)
        self.level_norm = PixelNorm(channels)
        self.query = LocalContext(channels)
        self.value = LocalContext(channels)
        self.key = nn.Conv2d(2 * channels, channels, 1)
        self.temperature = nn.Parameter(torch.ones(num_heads, 1, 1))

    def forward(self, guide: Tensor, level: Tensor) -> Tensor:
        x = self.guide_norm(up(guide, level))
        q = self.query(x)
        k = self.key(torch.cat([q, x.to(q.dtype)], dim=1))
        v = self.value(self.level_norm(level))
        # Pixels by channels is how channels-last tensors lie in memory, so nothing is copied.
        q, k, v = [t.flatten(2).transpose(1, 2) for t in (q, k, v)]
        av = v @ self.attention(q, k).transpose(1, 2).to(v.dtype)
        return av.transpose(1, 2).reshape(level.shape) + level

    def attention(self, q: Tensor, k: Tensor) -> Tensor:
        """(B, C, C) weights from (B, pixels, C) queries and keys: one diagonal block a head."""
        heads, C = len(self.temperature), q.shape[2]
        head = torch.arange(C, device=q.device) // (C // heads)
        with no_autocast(q):  # sums over every pixel overflow float16
            q, k = at_least_float32(q), at_least_float32(k)
            # Dividing the small product by the rows' lengths equals scaling the rows to length 1.
            lengths = _length(q).transpose(1, 2) * _length(k)
            logits = self.temperature[head, 0] * (q.transpose(1, 2) @ k) / lengths
            return F.softmax(logits.masked_fill(head[:, None] != head, -torch.inf), dim=2)


def _length(x: Tensor) -> Tensor:
    return (x * x).sum(dim=1, keepdim=True).clamp_min(1e-24).sqrt()


class AddFusion(nn.Module):
    """What ablation No. 6 has in EGA's place: an addition and a convolution."""

    def __init__(self, channels: int, norm_cfg: dict) -> None:
        super().__init__()
        self.fuse = cbr(channels, channels, 3, norm_cfg)

    def forward(self, guide: Tensor, level: Tensor) -> Tensor:
        return self.fuse(up(guide, level) + level)
