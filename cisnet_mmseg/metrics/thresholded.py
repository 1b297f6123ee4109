"""The measures of a binary map, which depend on four pixel counts alone."""

import numpy as np

from .jit import EPS, kernel

BETA_SQUARED = 0.3


@kernel
def _ratio(a: float, b: float) -> float:
    return a / b if b else 0.0


@kernel
def _alignment(a: float, b: float) -> float:
    return (1 + 2 * a * b / (a * a + b * b + EPS)) ** 2 / 4


@kernel
def binary_measures(tp: float, fp: float, area: float, pixels: float) -> tuple[float, ...]:
    """E (Fan et al., IJCAI 2018), F, Dice, IoU, precision and recall."""
    fn, tn = area - tp, pixels - area - fp
    if area == 0 or area == pixels:
        aligned = tp + tn
    else:
        f, g = (tp + fp) / pixels, area / pixels
        aligned = (
            tp * _alignment(1 - f, 1 - g)
            + fp * _alignment(1 - f, -g)
            + fn * _alignment(-f, 1 - g)
            + tn * _alignment(-f, -g)
        )
    precision, recall = _ratio(tp, tp + fp), _ratio(tp, area)
    return (
        aligned / (pixels - 1 + EPS),  # N - 1 follows the MATLAB original
        _ratio((1 + BETA_SQUARED) * precision * recall, BETA_SQUARED * precision + recall),
        _ratio(2 * tp, tp + fp + area),
        _ratio(tp, fp + area),
        precision,
        recall,
    )


@kernel
def sweep(reached: np.ndarray) -> np.ndarray:
    """The (6, 256) curves, from the counts by (label, threshold) of pixels that reach it."""
    area = float(reached[1, 0])
    curves = np.empty((6, 256))
    for t in range(256):
        point = binary_measures(
            float(reached[1, t]), float(reached[0, t]), area, area + reached[0, 0]
        )
        for row in range(6):
            curves[row, t] = point[row]
    return curves


@kernel
def thresholded_measures(
    counts: np.ndarray, values: np.ndarray, mean: float, out: np.ndarray
) -> np.ndarray:
    """Writes ``KEYS[2:]`` to ``out`` and returns the argument of :func:`sweep`."""
    reached = np.zeros((2, 256), np.int32)
    adaptive, half = np.zeros(2), np.zeros(2)
    error = 0.0
    for label in range(2):
        for level in range(256):
            p = values[level]
            for part in range(4):
                n = counts[part, label, level]
                reached[label, int(p * 255)] += n
                adaptive[label] += n * (p >= min(2 * mean, 1.0))
                half[label] += n * (p > 0.5)
                error += n * abs(p - label)
        for t in range(254, -1, -1):
            reached[label, t] += reached[label, t + 1]
    area = float(reached[1, 0])
    pixels = area + reached[0, 0]

    out[0] = error / pixels
    curves = sweep(reached)
    at_adaptive = binary_measures(adaptive[1], adaptive[0], area, pixels)
    for row in range(4):
        total = best = 0.0
        for t in range(256):
            total += curves[row, t]
            best = max(best, curves[row, t])
        out[1 + 3 * row], out[2 + 3 * row], out[3 + 3 * row] = total / 256, best, at_adaptive[row]
    at_half = binary_measures(half[1], half[0], area, pixels)
    tn = pixels - area - half[0]
    out[13] = at_half[3]
    out[14] = (half[1] + tn) / pixels
    out[15] = 1 - (at_half[5] + _ratio(tn, pixels - area)) / 2
    return reached
