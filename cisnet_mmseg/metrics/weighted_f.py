"""Weighted F-measure (Margolin et al., CVPR 2014), computed only near the object.

Errors are held in levels, as bytes, and scaled to 0-1 at the end.
"""

import numpy as np

from .jit import EPS, kernel

# From this distance on, a false positive's weight 2 - 2^(-d/5) is taken as 2. That moves it by
# less than 2^-23, and the score by less still.
REACH = 115
RADIUS = 3  # of the 7 x 7 Gaussian

_NEARNESS = np.append(0.5 ** (np.sqrt(np.arange(REACH**2)) / 5), 0.0)  # by squared distance
_GAUSSIAN = np.exp(-(np.arange(-RADIUS, RADIUS + 1) ** 2) / (2 * 5**2))
_GAUSSIAN /= _GAUSSIAN.sum()


@kernel
def _step_away(gap: np.ndarray, row: np.ndarray) -> None:
    """Moves each column's distance from the object on by one row. The casts keep it in bytes."""
    for x in range(len(gap)):
        further = min(np.int8(gap[x] + 1), np.int8(REACH))
        gap[x] = np.int8(0) if row[x] else further


@kernel
def _rows_to_object(mask: np.ndarray) -> np.ndarray:
    """Signed rows to the column's nearest object pixel; ``-REACH`` if none is that near."""
    height, width = mask.shape
    offsets = np.empty((height, width), np.int8)
    gap = np.full(width, REACH, np.int8)
    for y in range(height):
        _step_away(gap, mask[y])
        offset = offsets[y]
        for x in range(width):
            offset[x] = -gap[x]
    gap[:] = REACH
    for y in range(height - 1, -1, -1):
        _step_away(gap, mask[y])
        offset = offsets[y]
        for x in range(width):  # a tie goes to the row above, as in SciPy
            offset[x] = gap[x] if gap[x] < np.int8(-offset[x]) else offset[x]
    return offsets


@kernel
def _envelope(offset: np.ndarray, sites: np.ndarray, heights: np.ndarray) -> int:
    """Lists the columns that hold the nearest object pixel of some background pixel of a row.

    Column c is at squared distance ``x^2 - 2xc + height`` from x, with height = c^2 + offset^2,
    so these are the corners of the lower convex hull of the points (c, height).
    """
    width, n = len(offset), 0
    for c in range(width):
        dy = np.int64(offset[c])
        if dy == -REACH or (dy == 0 and 0 < c < width - 1 and not offset[c - 1] | offset[c + 1]):
            continue
        height = c * c + dy * dy
        while n > 1 and (heights[n - 1] - heights[n - 2]) * (c - sites[n - 1]) >= (
            height - heights[n - 1]
        ) * (sites[n - 1] - sites[n - 2]):
            n -= 1
        sites[n], heights[n] = c, height
        n += 1
    return n


@kernel
def _columns_that_count(levels: np.ndarray, offset: np.ndarray, low: int) -> tuple[int, int]:
    """The span of a row's pixels that have an error, or that the object's blur can reach."""
    width = len(levels)
    left, right = np.int32(width + RADIUS), np.int32(-RADIUS)
    for x in range(width):
        counts = (levels[x] != np.uint8(low)) | (np.uint8(offset[x] + RADIUS) <= 2 * RADIUS)
        left = min(left, np.int32(x if counts else width + RADIUS))
        right = max(right, np.int32(x + 1 if counts else -RADIUS))
    return max(int(left) - RADIUS, 0), min(int(right) + RADIUS, width)


@kernel
def _spread(
    pred: np.ndarray, mask: np.ndarray, top: int, bottom: int, low: int, high: int
) -> tuple[np.ndarray, float]:
    """The error of each pixel's nearest object pixel, and the sum of error x 2^(-d/5) outside.

    The first covers the rows ``top`` to ``bottom`` within a frame of ``RADIUS``, which is zero
    outside the image, and is valid within the blur's reach of the object.
    """
    height, width = mask.shape
    offsets = _rows_to_object(mask)
    errors = np.zeros((bottom - top + 2 * RADIUS, width + 2 * RADIUS), np.uint8)
    unused = np.empty(width, np.uint8)
    sites, heights = np.empty(width, np.int64), np.empty(width, np.int64)
    discount = 0.0
    for y in range(height):
        levels, offset = pred[y], offsets[y]
        in_frame = top - RADIUS <= y < bottom + RADIUS
        error = errors[y - top + RADIUS, RADIUS : RADIUS + width] if in_frame else unused
        for x in range(width):
            error[x] = high - levels[x]
        left, right = _columns_that_count(levels, offset, low)
        if left >= right:
            continue

        n = _envelope(offset, sites, heights)
        start = 0
        for k in range(n):
            c, stop = sites[k], width
            if k + 1 < n:  # a tie goes to the column on the left, as in SciPy
                stop = int(np.floor((heights[k + 1] - heights[k]) / (2 * (sites[k + 1] - c)))) + 1
            dy = np.int64(offset[c])
            nearest = high - pred[y + dy, c]
            for x in range(max(start, c - REACH, left), min(stop, c + REACH, right)):
                at = np.uint64(x)  # spares the check for a negative index
                if offset[at]:
                    error[at] = nearest
                    if levels[at] != low:
                        squared = min((x - c) ** 2 + dy * dy, REACH**2)
                        discount += (levels[at] - low) * _NEARNESS[np.uint64(squared)]
            start = stop
    return errors, discount


@kernel
def _missed(errors: np.ndarray, mask: np.ndarray) -> float:
    """The sum over the object of min(error, blurred error). ``errors`` has a frame."""
    height, width = mask.shape
    g0, g1, g2, g3 = _GAUSSIAN[3], _GAUSSIAN[2], _GAUSSIAN[1], _GAUSSIAN[0]
    blurred, sums = np.empty(width + 2 * RADIUS), np.zeros(width)
    for y in range(height):
        start, stop = 0, width
        while start < stop and not mask[y, np.uint64(start)]:
            start += 1
        while start < stop and not mask[y, np.uint64(stop - 1)]:
            stop -= 1
        end = stop + 2 * RADIUS
        a, b, c = errors[y, start:end], errors[y + 1, start:end], errors[y + 2, start:end]
        d = errors[y + 3, start:end]
        e, f, g = errors[y + 4, start:end], errors[y + 5, start:end], errors[y + 6, start:end]
        for x in range(end - start):
            blurred[x] = (
                g0 * d[x]
                + g1 * np.int32(c[x] + e[x])
                + g2 * np.int32(b[x] + f[x])
                + g3 * np.int32(a[x] + g[x])
            )
        row = mask[y, start:stop]
        for x in range(stop - start):
            mean = (
                g0 * blurred[x + 3]
                + g1 * (blurred[x + 2] + blurred[x + 4])
                + g2 * (blurred[x + 1] + blurred[x + 5])
                + g3 * (blurred[x] + blurred[x + 6])
            )
            sums[x] += min(mean, d[x + 3] * 1.0) * (row[x] != 0)
    total = 0.0
    for x in range(width):
        total += sums[x]
    return total


@kernel
def _totals(counts: np.ndarray, low: int) -> tuple[int, int]:
    """The object's area and the background's error."""
    area = error = 0
    for part in range(4):
        for level in range(256):
            area += counts[part, 1, level]
            error += counts[part, 0, level] * (level - low)
    return area, error


def weighted_f(
    pred: np.ndarray,
    mask: np.ndarray,
    counts: np.ndarray,
    top: int,
    bottom: int,
    low: int,
    high: int,
) -> float:
    """The object lies in rows ``top`` to ``bottom``; levels ``low`` and ``high`` mean 0 and 1."""
    area, background = _totals(counts, low)
    if area == 0:
        return 0.0
    first = max(top - REACH, 0)
    near = slice(first, bottom + REACH)
    errors, discount = _spread(pred[near], mask[near], top - first, bottom - first, low, high)
    tp = area - _missed(errors, mask[top:bottom]) / (high - low)
    fp = (2 * background - discount) / (high - low)
    recall, precision = tp / area, tp / (tp + fp + EPS)
    return 2 * recall * precision / (recall + precision + EPS)
