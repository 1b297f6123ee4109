"""CISNet's decode head."""

from collections.abc import Sequence
from typing import Any

from mmseg.registry import MODELS
from torch import Tensor, nn

from ...errors import InputError
from ..blocks.cis import CIS
from ..blocks.ega import EGA, AddFusion
from ..blocks.layers import Kernel, cbr
from ..blocks.mscsub import STRIPS
from .base import PyramidHead


@MODELS.register_module()
class CISNetHead(PyramidHead):
    """Cross-level iterative subtraction. Returns logits at the size of the finest level.

    Args:
        kernels: MSCSub's branches beside the identity, as (height, width).
        pairing: ``"cross"`` pairs each level with the round's highest, ``"adjacent"`` the next.
        rounds: How many rounds of subtraction, 1 to 3.
        fusion: ``"ega"``, or ``"add"`` for an addition and a convolution.
        num_heads: EGA's attention heads.
    """

    def __init__(
        self,
        in_channels: Sequence[int],
        channels: int = 64,
        *,
        kernels: Sequence[Kernel] = STRIPS,
        pairing: str = "cross",
        rounds: int = 3,
        fusion: str = "ega",
        num_heads: int = 8,
        **kwargs: Any,
    ) -> None:
        super().__init__(in_channels, channels, **kwargs)
        if fusion not in ("ega", "add"):
            raise InputError(f"fusion is {fusion!r}; use 'ega' or 'add'.")
        self.reduce = nn.ModuleList(cbr(c, channels, 1, self.norm_cfg) for c in in_channels)
        self.cis = CIS(channels, kernels, pairing, rounds, self.norm_cfg)
        self.refine = nn.ModuleList(
            EGA(channels, num_heads) if fusion == "ega" else AddFusion(channels, self.norm_cfg)
            for _ in range(3)
        )
        self.conv_seg = nn.Conv2d(channels, self.out_channels, 3, padding=1)

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        e = [self.reduce[i](x) for i, x in enumerate(self.levels(inputs))]
        levels = self.cis(e)
        x = e[3]
        for i in (2, 1, 0):
            x = self.refine[i](x, levels[i])
        return self.cls_seg(x)
