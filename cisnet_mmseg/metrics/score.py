"""All the measures of one map."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..io.levels import to_levels
from .histogram import joint_histogram, locate, part_means, peaks, stretch
from .names import KEYS
from .structure import s_measure
from .thresholded import sweep, thresholded_measures
from .weighted_f import weighted_f


@dataclass(frozen=True, slots=True)
class MapScore:
    """One map's scores."""

    values: np.ndarray  #: in the order of ``KEYS``
    reached: np.ndarray  #: pixels by (label, threshold) that reach the threshold
    peaks: np.ndarray  #: the highest unstretched level on the background, and on the object

    @property
    def curves(self) -> np.ndarray:
        """The rows of ``CURVES`` at the thresholds 0 to 255."""
        return sweep(self.reached)

    @property
    def object_share(self) -> float:
        """The part of the image that the object covers."""
        background, area = self.reached[:, 0].tolist()
        return area / (area + background)


def score_map(pred: ArrayLike, mask: ArrayLike) -> dict[str, float]:
    """Every measure of one map, by key. The arguments are those of :func:`measure`."""
    return dict(zip(KEYS, measure(pred, mask).values.tolist(), strict=True))


def measure(pred: ArrayLike, mask: ArrayLike) -> MapScore:
    """Scores a map against its mask, after stretching it to its own minimum and maximum.

    Args:
        pred: (H, W) uint8 levels, or probabilities from 0 to 1, which are rounded to levels.
        mask: (H, W) booleans, or integers that are 0/1 or 0-255 (the object is above 128).
    """
    pred, mask = np.asarray(pred), np.asarray(mask)
    if pred.ndim != 2 or pred.shape != mask.shape or pred.size == 0:
        raise InputError(
            f"The map is {pred.shape} and the mask {mask.shape}. "
            "Both must be (height, width) arrays of one size."
        )
    pred, mask = _plain(to_levels(pred)), _plain(_to_boolean(mask).view(np.uint8))
    top, bottom, y, x = locate(mask)
    counts = joint_histogram(pred, mask, y, x)
    values, low, high = stretch(counts)
    means, rounding_matters = part_means(counts, values)
    if rounding_matters:  # it picks the reference's branch, so add up in NumPy's order too
        p = values[pred]
        parts = p[:y, :x], p[:y, x:], p[y:, :x], p[y:, x:], p
        means = np.array([part.mean() if part.size else 0.0 for part in parts])

    out = np.empty(len(KEYS))
    out[0] = s_measure(counts, values, means)
    out[1] = weighted_f(pred, mask, counts, top, bottom, low, high)
    return MapScore(out, thresholded_measures(counts, values, means[4], out[2:]), peaks(counts))


def _to_boolean(mask: np.ndarray) -> np.ndarray:
    if mask.dtype == bool:
        return mask
    low, high = mask.min(), mask.max()
    if low >= 0 and 128 < high <= 255:
        return mask > 128
    if np.array_equal(mask, mask == 1):
        return mask == 1
    raise InputError(
        f"The mask has values from {low} to {high}, so its object is unclear. Give booleans."
    )


def _plain(array: np.ndarray) -> np.ndarray:
    """A contiguous read-only view. Numba compiles anew for each other kind of array."""
    view = np.ascontiguousarray(array).view()
    view.setflags(write=False)
    return view
