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


def undo_augmentation(logits: Tensor, meta: dict[str, Any]) -> Tensor:
    """One image's (C, H, W) logits without the padding and the flip that its metainfo records."""
    left, right, top, bottom = meta.get("img_padding_size", meta.get("padding_size", (0,) * 4))
    logits = logits[:, top : logits.shape[1] - bottom, left : logits.shape[2] - right]
    if meta.get("flip"):
        return logits.flip(dict(horizontal=2, vertical=1)[meta["flip_direction"]])
    return logits


def threshold_of(head: Any) -> float:
    """The probability above which a binary head says "object". With two channels it has none."""
    head = head[-1] if isinstance(head, nn.ModuleList) else head  # a cascade
    return float(head.threshold) if head.out_channels == 1 else 0.5
