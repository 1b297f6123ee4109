"""The joint histogram, from which every measure but weighted F follows."""

import numpy as np

from .jit import kernel

#: Most of a map is flat, so this many equal pixels in a row are counted at once.
RUN = 32


@kernel
def locate(mask: np.ndarray) -> tuple[int, int, int, int]:
    """The object's first row, the row after its last, and S-measure's cut (rows, columns)."""
    height, width = mask.shape
    area = row_sum = column_sum = bottom = 0
    top = height
    for y in range(height):
        row = mask[y]
        count = columns = 0
        for x in range(width):
            on = row[x] != 0
            count += on
            columns += x if on else 0
        if count:
            top, bottom = min(top, y), y + 1
            area += count
            row_sum += count * y
            column_sum += columns
    if area == 0:
        return 0, 0, height, width
    # Halves round to even, as in the reference.
    return top, bottom, int(np.rint(row_sum / area)) + 1, int(np.rint(column_sum / area)) + 1


@kernel
def joint_histogram(pred: np.ndarray, mask: np.ndarray, cut_y: int, cut_x: int) -> np.ndarray:
    """Pixel counts by (part, label, level). The parts run from top left to bottom right."""
    height, width = mask.shape
    counts = np.zeros((4, 2, 256), np.int64)
    for y in range(height):
        for side in range(2):
            start, stop = (cut_x, width) if side else (0, cut_x)
            part = counts[2 * (y >= cut_y) + side]
            levels, labels = pred[y, start:stop], mask[y, start:stop]
            whole = (stop - start) // RUN * RUN
            for first in range(0, whole, RUN):
                at = np.uint64(first)  # spares the check for a negative index
                level, label, changes = levels[at], labels[at], np.uint8(0)
                for i in range(RUN):
                    x = at + np.uint64(i)
                    changes = np.uint8(changes | (levels[x] ^ level) | (labels[x] ^ label))
                if changes:
                    for i in range(RUN):
                        x = at + np.uint64(i)
                        part[np.uint8(labels[x] != 0), levels[x]] += 1
                else:
                    part[np.uint8(label != 0), level] += RUN
            for rest in range(whole, stop - start):
                part[np.uint8(labels[rest] != 0), levels[rest]] += 1
    return counts


@kernel
def stretch(counts: np.ndarray) -> tuple[np.ndarray, int, int]:
    """The value of each level after min-max stretching, and the levels that become 0 and 1.

    The steps are the reference's own: integer arithmetic would floor some levels differently.
    """
    low, high = 255, 0
    for part in range(4):
        for level in range(256):
            if counts[part, 0, level] + counts[part, 1, level]:
                low, high = min(low, level), max(high, level)
    if low == high:
        low, high = 0, 255
    values = np.zeros(256)
    for level in range(low, high + 1):
        values[level] = (level / 255 - low / 255) / (high / 255 - low / 255)
    return values, low, high


@kernel
def peaks(counts: np.ndarray) -> np.ndarray:
    """The highest level under each label, or 0 for a label with no pixel."""
    highest = np.zeros(2, np.uint8)
    for label in range(2):
        for level in range(256):
            for part in range(4):
                if counts[part, label, level]:
                    highest[label] = level
    return highest


@kernel
def part_means(counts: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, bool]:
    """The map's mean in each part and, fifth, overall; and whether their last bits matter.

    They do when a part is flat at a value between 0 and 1, where S-measure asks if a variance is
    exactly 0, and when the adaptive threshold falls on a level.
    """
    means = np.zeros(5)
    rounding_matters = False
    pixels = 0
    for part in range(4):
        n = levels = 0
        total = 0.0
        for level in range(256):
            count = counts[part, 0, level] + counts[part, 1, level]
            n += count
            levels += count > 0
            total += count * values[level]
        if n:
            means[part] = total / n
            rounding_matters |= levels == 1 and 0 < means[part] < 1
        pixels += n
        means[4] += total
    means[4] /= pixels
    for level in range(256):
        rounding_matters |= values[level] > 0 and abs(2 * means[4] - values[level]) < 1e-12
    return means, rounding_matters
