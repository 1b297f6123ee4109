"""The head that corrects a mask from a user's clicks."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .blocks.layers import BATCH_NORM, at_least_float32, cbr, up

#: The side of the head's maps, in cells a token.
CELLS = 8
#: The widths of the bumps that stand for a click, in tokens.
BUMPS = (0.35, 2.0)


class Encoded(NamedTuple):
    """What is kept of a batch of pictures between clicks."""

    tokens: Tensor  #: (B, C, h, w): the backbone's, projected on their principal axes
    pixels: Tensor  #: (B, 3, H, W), normalised. H and W are ``CELLS`` times h and w.
    hint: Tensor  #: (B, 1, H, W): the logits of the model's own mask, with no check


class ClickHead(nn.Module):
    """A small U-Net that is told how much each token resembles those that were clicked.

    It is that likeness which lets a click select something that the model was never trained on.
    """

    def __init__(self, in_channels: int = 1536, axes: int = 256, width: int = 64) -> None:
        super().__init__()
        #: The projection on the principal axes. It is fitted once, and not trained.
        self.project = nn.Conv2d(in_channels, axes, 1).requires_grad_(False)
        self.reduce = nn.Sequential(nn.Dropout2d(0.1), cbr(axes, 96, 1, BATCH_NORM))
        self.embed = nn.Conv2d(axes, 64, 1)
        widths = (width // 4, width // 2, width)
        self.down = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(a, b, k, 2, k // 2 - 1, bias=False), nn.BatchNorm2d(b), nn.ReLU()
            )
            for a, b, k in zip((11, *widths[:2]), widths, (2, 4, 2), strict=True)
        )
        self.join = cbr(96 + width + 3 * 8, width, 1, BATCH_NORM)
        self.context = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(width, width, 3, padding=d, dilation=d, bias=False),
                nn.BatchNorm2d(width),
                nn.ReLU(),
            )
            for d in (1, 3, 1)
        )
        self.values = nn.Conv2d(width, 32, 1)
        self.spread = nn.Conv2d(32, width, 1)
        self.cells = nn.ModuleList(nn.Conv2d(96, c * s * s, 1) for c, s in zip(widths, (4, 2)))  # noqa: B905
        self.narrow = nn.ModuleList(nn.Conv2d(2 * c, c, 1) for c in widths[:2])
        self.refine = nn.ModuleList(cbr(c, c, 3, BATCH_NORM) for c in widths[:2])
        self.classify = nn.Conv2d(widths[0], 2 * 4, 3, padding=1)

    def encode(self, segmentor: Any, images: Tensor) -> Encoded:
        """Runs a CISNet on a frozen backbone, on (B, 3, H, W) uint8 RGB images."""
        normalise = segmentor.data_preprocessor
        x = (images - normalise.mean) / normalise.std
        with segmentor.running_on(x.device):
            features = segmentor.backbone(x.contiguous(memory_format=torch.channels_last))
            logits = segmentor.decode_head(segmentor.neck(features))
        tokens = self.project(at_least_float32(features[1]))
        size = [CELLS * side for side in tokens.shape[2:]]
        pixels = F.interpolate(x, size, mode="bilinear", antialias=True)
        return Encoded(tokens, pixels, up(logits, pixels))

    def forward(self, view: Encoded, prior: Tensor, box: Tensor, clicks: Tensor) -> Tensor:
        """Gives the corrected mask's (B, 1, H, W) logits.

        Args:
            prior: The (B, 1, H, W) logits of the mask as it stands.
            box: (B, 1, H, W): 1 inside the user's box and -1 outside it, or 0 if there is none.
            clicks: (B, K, 3), the latest first: x and y from -1 to 1, and a sign. That is 1 on the
                object, -1 on the background, and 0 for no click.
        """
        grid = view.tokens.shape[2:]
        kinds = _kinds(clicks)
        bumps = [_bumps(clicks, kinds, prior.shape[2:], CELLS * side) for side in BUMPS]
        maps = [(prior / 4).tanh(), (view.hint / 4).tanh(), box, view.pixels]
        maps += [bumps[0], bumps[1][:, :2]]
        levels = [torch.cat(maps, 1).contiguous(memory_format=torch.channels_last)]
        for step in self.down:
            levels.append(step(levels[-1]))

        spaces = [F.normalize(x) for x in (view.tokens, *self.embed(view.tokens).chunk(2, 1))]
        # With no click, it is the box whose inside and outside are compared.
        sides = torch.where(clicks[:, 0, 2, None, None, None] == 0, box.relu(), prior.sigmoid())
        marked = F.adaptive_avg_pool2d(sides, (grid[0], grid[1]))
        likeness = [_likeness(space, clicks, kinds, marked) for space in spaces]
        tokens = self.reduce(view.tokens)
        x = self.join(torch.cat([tokens, levels[3], *likeness], 1))
        x = x + self.context[0](x)
        x = x + self.spread(_among_similar(spaces[1], self.values(x)))
        for block in self.context[1:]:
            x = x + block(x)
        for i in (1, 0):
            detail = levels[i + 1] + F.pixel_shuffle(self.cells[i](tokens), 4 >> i)
            x = self.refine[i](up(self.narrow[i](x), detail) + detail)
        kept, added = F.pixel_shuffle(self.classify(x), 2).chunk(2, 1)
        return kept.sigmoid() * prior + 2 * added


def _kinds(clicks: Tensor) -> Tensor:
    """(B, 3, K) flags: the clicks on the object, those on the background, and the latest."""
    sign = clicks[..., 2]
    latest = (sign != 0) & (torch.arange(sign.shape[1], device=sign.device) == 0)
    return torch.stack([sign > 0, sign < 0, latest], 1).float()


def _falloff(clicks: Tensor, shape: torch.Size, width: float) -> tuple[Tensor, ...]:
    """Each click's bell curve of ``width`` cells, down the (B, K, H) rows and along the columns."""
    offsets = (
        torch.arange(n, device=clicks.device) + 0.5 - (clicks[..., axis, None] + 1) * n / 2
        for axis, n in zip((1, 0), shape, strict=True)
    )
    # The floor keeps products clear of denormal numbers, which are slow.
    return tuple((-0.5 * (x / width) ** 2).clamp_min(-20).exp() for x in offsets)


def _bumps(clicks: Tensor, kinds: Tensor, shape: torch.Size, width: float) -> Tensor:
    rows, columns = _falloff(clicks, shape, width)
    return ((kinds[..., None] * rows[:, None]).transpose(2, 3) @ columns[:, None]).clamp_max(1)


def _likeness(space: Tensor, clicks: Tensor, kinds: Tensor, marked: Tensor) -> Tensor:
    """Eight maps: to each kind of click, from anywhere and from nearby, and to the mask's sides."""
    clicked = F.grid_sample(space, clicks[:, None, :, :2], "bilinear", "border", False)[:, :, 0]
    rows, columns = _falloff(clicks, space.shape[2:], 5)
    near = (rows[..., None] * columns[:, :, None]).flatten(2)
    flat = space.flatten(2)
    each = F.normalize(clicked).transpose(1, 2) @ flat
    by_kind = [(kinds[..., None] * x[:, None]).amax(2) for x in (each, each * near)]
    sides = torch.cat([marked, 1 - marked], 1).flatten(2)
    means = sides @ flat.transpose(1, 2) / (sides.sum(2, keepdim=True) + 1)
    return torch.cat([*by_kind, means @ flat], 1).unflatten(2, space.shape[2:])


def _among_similar(space: Tensor, values: Tensor) -> Tensor:
    """Each token takes the mean of the values of those that resemble it."""
    keys, flat = (x.flatten(2).transpose(1, 2)[:, None].contiguous() for x in (space, values))
    mixed = F.scaled_dot_product_attention(keys, keys, flat, scale=10.0)
    return mixed[:, 0].transpose(1, 2).unflatten(2, values.shape[2:])
