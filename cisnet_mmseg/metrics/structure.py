"""S-measure (Fan et al., ICCV 2017) from the joint histogram."""

import numpy as np

from .jit import EPS, kernel


@kernel
def _object_similarity(counts: np.ndarray, values: np.ndarray, label: int) -> tuple[float, int]:
    """O(p) on the object or O(1 - p) on the background, and that region's area."""
    n, total, spread = 0, 0.0, 0.0
    for part in range(4):
        for level in range(256):
            n += counts[part, label, level]
            total += counts[part, label, level] * values[level]
    if n == 0:
        return 0.0, 0
    mean = total / n
    for part in range(4):
        for level in range(256):
            spread += counts[part, label, level] * (values[level] - mean) ** 2
    deviation = np.sqrt(spread / (n - 1)) if n > 1 else 0.0
    x = mean if label else 1 - mean
    return 2 * x / (x * x + 1 + deviation + EPS), n


@kernel
def _region_similarity(counts: np.ndarray, values: np.ndarray, x: float) -> float:
    """R times the area, for one part with (label, level) ``counts`` and mean ``x``."""
    n = area = 0
    for level in range(256):
        n += counts[0, level] + counts[1, level]
        area += counts[1, level]
    if n == 0:  # a centroid in the last row or column; the reference gives NaN
        return 0.0
    y = area / n
    var_p = cov = 0.0
    for level in range(256):
        d = values[level] - x
        var_p += (counts[0, level] + counts[1, level]) * d * d
        cov += d * (counts[1, level] * (1 - y) - counts[0, level] * y)
    a = 4 * x * y * cov / (n - 1 + EPS)
    b = (x * x + y * y) * (var_p + area * (1 - y)) / (n - 1 + EPS)
    if a != 0:
        return n * a / (b + EPS)
    return n * 1.0 if b == 0 else 0.0


@kernel
def s_measure(counts: np.ndarray, values: np.ndarray, means: np.ndarray) -> float:
    """Takes the results of ``joint_histogram``, ``stretch`` and ``part_means``."""
    objects = regions = 0.0
    pixels = 0
    for label in range(2):
        similarity, area = _object_similarity(counts, values, label)
        if area == 0:
            return 1 - means[4] if label else means[4]
        objects += area * similarity
        pixels += area
    for part in range(4):
        regions += _region_similarity(counts[part], values, means[part])
    return max(0.0, (objects + regions) / (2 * pixels))
