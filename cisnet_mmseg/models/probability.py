"""What a prediction's ``seg_logits`` mean."""

from typing import Any

from torch import Tensor, nn

from ..errors import InputError
from .blocks.layers import at_least_float32


def class_probabilities(seg_logits: Tensor) -> Tensor:
    """(C, H, W) probabilities. With one channel, MMSegmentation has applied the sigmoid."""
    seg_logits = at_least_float32(seg_logits)
    return seg_logits if len(seg_logits) == 1 else seg_logits.softmax(dim=0)


def foreground_probability(seg_logits: Tensor) -> Tensor:
    """The object's (H, W) probability, from a head with one channel or two."""
    if len(seg_logits) > 2:
        raise InputError(
            f"The head predicts {len(seg_logits)} classes, but the COD measures are binary. "
            "Use IoUMetric, or num_classes=2."
        )
    return class_probabilities(seg_logits)[-1]


def threshold_of(head: Any) -> float:
    """The probability above which a binary head says "object". With two channels it has none."""
    head = head[-1] if isinstance(head, nn.ModuleList) else head  # a cascade
    return float(head.threshold) if head.out_channels == 1 else 0.5
