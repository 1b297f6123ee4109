"""Probabilities as 8 bits."""

import numpy as np

from ..errors import InputError


def to_levels(pred: np.ndarray) -> np.ndarray:
    """A map as the 8 bits that are stored and scored."""
    if pred.dtype == np.uint8:
        return pred
    if pred.dtype.kind not in "fb" or not 0 <= pred.min() <= pred.max() <= 1:
        raise InputError(
            f"The map is {pred.dtype} with values from {pred.min()} to {pred.max()}. "
            "Give uint8 levels, or probabilities from 0 to 1 (apply the sigmoid to logits)."
        )
    return np.rint(pred * np.float32(255)).astype(np.uint8)
