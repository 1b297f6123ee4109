"""Weighted BCE plus weighted IoU."""

import torch
from mmseg.registry import MODELS
from torch import Tensor
from torch.nn import functional as F

from .base import BinaryLoss, per_image

WINDOW = 31


def box_mean(mask: Tensor) -> Tensor:
    """The zero-padded 31 x 31 mean, from running sums. Exact for masks of 0 and 1."""
    half = WINDOW // 2
    x = F.pad(mask, (half + 1, half, half + 1, half)).cumsum(dim=3)
    x = (x[..., WINDOW:] - x[..., :-WINDOW]).cumsum(dim=2)
    return (x[..., WINDOW:, :] - x[..., :-WINDOW, :]) / WINDOW**2


@MODELS.register_module()
class StructureLoss(BinaryLoss):
    """BCE and IoU in which pixels near the object's outline count up to six times as much.

    ``weighted_bce=False`` gives plain mean BCE, which is what most public code computes.
    """

    def __init__(
        self,
        weighted_bce: bool = True,
        loss_weight: float = 1.0,
        loss_name: str = "loss_structure",
    ) -> None:
        super().__init__(loss_weight, loss_name)
        self.weighted_bce = weighted_bce

    def compute(self, logit: Tensor, mask: Tensor, valid: Tensor) -> dict[str, Tensor]:
        w = (1 + 5 * (box_mean(mask) - mask).abs()) * valid

        bce = F.binary_cross_entropy_with_logits(logit, mask, reduction="none")
        bce_w = w if self.weighted_bce else valid
        bce = per_image(bce_w * bce) / per_image(bce_w).clamp_min(1e-12)

        wp = w * torch.sigmoid(logit)
        intersection, total = per_image(wp * mask), per_image(wp) + per_image(w * mask)
        iou = 1 - (intersection + 1) / (total - intersection + 1)
        return {f"{self.loss_name}_bce": bce.mean(), f"{self.loss_name}_iou": iou.mean()}
