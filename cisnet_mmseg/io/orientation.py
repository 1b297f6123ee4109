"""EXIF's eight orientations."""

import numpy as np


def orient(pixels: np.ndarray, orientation: int) -> np.ndarray:
    """Stored pixels turned as an EXIF orientation says."""
    if orientation > 4:
        pixels = pixels.swapaxes(0, 1)
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    return np.ascontiguousarray(pixels)


def is_turned(a: tuple[int, int], b: tuple[int, int]) -> bool:
    """Whether shape ``a`` looks like ``b`` turned by a quarter, at the same or another scale."""
    skew_a, skew_b = np.log(a[0] / a[1]), np.log(b[0] / b[1])
    return a != b and (a == b[::-1] or bool(abs(skew_a + skew_b) < 0.02 < abs(skew_b) / 5))
