"""What the binary losses share."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

from ...errors import InputError
from ..blocks.layers import at_least_float32


def foreground_logit(logits: Tensor) -> Tensor:
    """(B, 1, H, W) logits of the object, in float32 or wider, from one channel or two."""
    logits = at_least_float32(logits)
    channels = logits.shape[1]
    if channels > 2:
        raise InputError(
            f"A binary loss got {channels} channels. For more than two classes use "
            "loss_decode=dict(type='CrossEntropyLoss')."
        )
    return logits if channels == 1 else logits[:, 1:] - logits[:, :1]


class BinaryLoss(nn.Module, ABC):
    """A loss for any MMSegmentation head with one output channel or two.

    Logits are (B, 1 or 2, H, W). Labels are (B, H, W): 0, 1 or ``ignore_index``, and ignored
    pixels add nothing to the loss or its gradient. ``weight`` is a pixel sampler's (B, H, W).
    """

    def __init__(self, loss_weight: float, loss_name: str) -> None:
        super().__init__()
        self.loss_weight = loss_weight
        self.loss_name = loss_name

    @abstractmethod
    def compute(self, logit: Tensor, mask: Tensor, valid: Tensor) -> dict[str, Tensor]:
        """Unweighted scalar terms by log name, from (B, 1, H, W) tensors of one float type."""

    def terms(
        self, logits: Tensor, label: Tensor, weight: Tensor | None = None, ignore_index: int = 255
    ) -> dict[str, Tensor]:
        """The loss term by term, for the log."""
        logit, label = foreground_logit(logits), label.unsqueeze(1)
        valid = (label != ignore_index).to(logit.dtype)
        mask = (label > 0) * valid
        if weight is not None:
            valid = valid * weight.unsqueeze(1)
        return {k: self.loss_weight * v for k, v in self.compute(logit, mask, valid).items()}

    def forward(
        self, logits: Tensor, label: Tensor, weight: Tensor | None = None, ignore_index: int = 255
    ) -> Tensor:
        return torch.stack(list(self.terms(logits, label, weight, ignore_index).values())).sum()


def per_image(x: Tensor) -> Tensor:
    """The sum over each image of a batch."""
    return x.sum(dim=(1, 2, 3))
