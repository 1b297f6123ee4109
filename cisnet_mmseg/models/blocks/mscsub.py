"""Multi-scale strip convolution subtraction (CISNet, Eq. 1)."""

from collections.abc import Iterator, Sequence

from torch import Tensor, nn

from .layers import BATCH_NORM, Kernel, cbr, conv, up

STRIPS: tuple[Kernel, ...] = ((1, 3), (3, 1), (1, 5), (5, 1))


class MSCSub(nn.Module):
    """Sums the absolute differences between two levels, as they are and through each kernel.

    Takes a coarse ``high`` and a fine ``low`` of one width; returns the shape of ``low``.
    """

    def __init__(
        self, channels: int, kernels: Sequence[Kernel] = STRIPS, norm_cfg: dict = BATCH_NORM
    ) -> None:
        super().__init__()
        # Both operands pass through the same convolution, so a bias would cancel.
        self.branches = nn.ModuleList(conv(channels, kernel, bias=False) for kernel in kernels)
        self.fuse = cbr(channels, channels, 3, norm_cfg)

    def differences(self, high: Tensor, low: Tensor) -> Iterator[Tensor]:
        """The terms of Eq. 1: the plain difference, then each kernel's."""
        yield (up(high, low) - low).abs()
        for branch in self.branches:
            yield (up(branch(high), low) - branch(low)).abs()

    def forward(self, high: Tensor, low: Tensor) -> Tensor:
        terms = self.differences(high, low)
        total = next(terms)
        for term in terms:
            total = total + term
        return self.fuse(total)
