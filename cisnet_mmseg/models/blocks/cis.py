"""The cross-level iterative structure (CISNet, Eq. 2)."""

from collections.abc import Sequence

from torch import Tensor, nn

from ...errors import InputError
from .layers import BATCH_NORM, Kernel, cbr
from .mscsub import STRIPS, MSCSub


class CIS(nn.Module):
    """Turns ``[E1, E2, E3, E4]`` (finest first, one width) into ``[L1, L2, L3]``.

    Each round subtracts every lower level from that round's highest (``pairing="cross"``) or
    from its neighbour (``"adjacent"``), and hands one level fewer to the next round.
    """

    def __init__(
        self,
        channels: int,
        kernels: Sequence[Kernel] = STRIPS,
        pairing: str = "cross",
        rounds: int = 3,
        norm_cfg: dict = BATCH_NORM,
    ) -> None:
        super().__init__()
        if pairing not in ("cross", "adjacent"):
            raise InputError(f"pairing is {pairing!r}; use 'cross' or 'adjacent'.")
        if rounds not in (1, 2, 3):
            raise InputError(f"rounds is {rounds!r}; four levels allow 1, 2 or 3.")
        self.pairing = pairing
        # units["42"] makes the paper's F_{4-2}.
        self.highest = range(4, 4 - rounds, -1)
        self.units = nn.ModuleDict(
            {
                f"{h}{i}": MSCSub(channels, kernels, norm_cfg)
                for h in self.highest
                for i in range(1, h)
            }
        )
        self.merge = nn.ModuleList(cbr(channels, channels, 3, norm_cfg) for _ in range(3))

    def forward(self, levels: Sequence[Tensor]) -> list[Tensor]:
        f = {i + 1: level for i, level in enumerate(levels)}
        sums: dict[int, Tensor] = {}
        for h in self.highest:
            f = {
                i: self.units[f"{h}{i}"](f[h if self.pairing == "cross" else i + 1], f[i])
                for i in range(1, h)
            }
            for i in f:
                sums[i] = sums[i] + f[i] if i in sums else f[i]
        return [merge(sums[i + 1]) for i, merge in enumerate(self.merge)]
