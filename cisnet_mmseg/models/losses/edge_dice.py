"""EAMNet's edge loss."""

import torch
from mmseg.registry import MODELS
from torch import Tensor
from torch.nn import functional as F

from ...errors import InputError
from .base import BinaryLoss, per_image


def mask_edges(mask: Tensor, valid: Tensor, kernel: int) -> Tensor:
    """1 where a window holds both object and background. The frame and padding are neither."""

    def near(x: Tensor) -> Tensor:
        return F.max_pool2d(x, kernel, stride=1, padding=kernel // 2)

    # Two channels in channels-last order take torch's vectorised pooling.
    both = torch.cat([mask, (valid > 0) * (1 - mask)], dim=1)
    return near(both.contiguous(memory_format=torch.channels_last)).amin(dim=1, keepdim=True)


@MODELS.register_module()
class EdgeDiceLoss(BinaryLoss):
    """Dice loss between edge logits and the outline of the label, ``kernel - 1`` pixels wide."""

    def __init__(
        self, kernel: int = 3, loss_weight: float = 1.0, loss_name: str = "loss_edge"
    ) -> None:
        super().__init__(loss_weight, loss_name)
        if kernel < 3 or kernel % 2 == 0:
            raise InputError(f"The edge kernel is {kernel}; it must be odd and at least 3.")
        self.kernel = kernel

    def compute(self, logit: Tensor, mask: Tensor, valid: Tensor) -> dict[str, Tensor]:
        x, edges = torch.sigmoid(logit), mask_edges(mask, valid, self.kernel)
        overlap, total = per_image(valid * x * edges), per_image(valid * (x * x + edges))
        return {self.loss_name: (1 - (2 * overlap + 1) / (total + 1)).mean()}
