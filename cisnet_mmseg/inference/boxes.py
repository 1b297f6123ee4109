"""Rectangles in an image, and the window that a zoomed look takes around one."""

import math
from collections.abc import Sequence
from typing import NamedTuple

#: A window is stretched to the network's size, so one side may only be so much longer.
MAX_ASPECT = 1.6
#: Below this many pixels a side, zooming in shows nothing more.
MIN_SIDE = 48


class Box(NamedTuple):
    """A rectangle in pixels. ``right`` and ``bottom`` lie just outside it."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def of_image(cls, shape: Sequence[int]) -> "Box":
        """All of an image whose shape begins (height, width)."""
        return cls(0, 0, int(shape[1]), int(shape[0]))

    @classmethod
    def of_rect(cls, rect: Sequence[int]) -> "Box":
        """Converts x, y, width and height."""
        x, y, width, height = map(int, rect)
        return cls(x, y, x + width, y + height)

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def area(self) -> int:
        return max(self.width, 0) * max(self.height, 0)

    @property
    def pixels(self) -> tuple[slice, slice]:
        """Its rows and columns, for indexing an image."""
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def __and__(self, other: "Box") -> "Box":
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def __or__(self, other: "Box") -> "Box":
        return Box(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def share_in(self, other: "Box") -> float:
        """The share of this box that lies in the other."""
        return (self & other).area / max(self.area, 1)

    def iou(self, other: "Box") -> float:
        """The area of the intersection over that of the union."""
        both = (self & other).area
        return both / max(self.area + other.area - both, 1)

    def over(self, window: "Box", shape: Sequence[int]) -> "Box":
        """Converts it from the cells of a map of ``shape`` to the image's pixels, rounded outwards.

        The map lies over ``window``.
        """
        x, y = window.width / shape[1], window.height / shape[0]
        start = math.floor(self.left * x), math.floor(self.top * y)
        end = math.ceil(self.right * x), math.ceil(self.bottom * y)
        return Box(*map(sum, zip(start + end, window[:2] * 2, strict=True))) & window

    def within(self, other: "Box") -> tuple[slice, slice]:
        """Its rows and columns in a crop of the image to ``other``."""
        return Box(*(a - b for a, b in zip(self, other[:2] * 2, strict=True))).pixels

    def window(self, margin: float, image: "Box") -> "Box":
        """Adds ``margin`` times its size on each side, and moves the result into the image."""
        pad = 2 * margin * math.sqrt(self.area)
        width, height = self.width + pad, self.height + pad
        least = max(width / MAX_ASPECT, height / MAX_ASPECT, MIN_SIDE)
        left, right = _span(self.left + self.right, max(width, least), image.right)
        top, bottom = _span(self.top + self.bottom, max(height, least), image.bottom)
        return Box(left, top, right, bottom)


def _span(twice_centre: int, length: float, limit: int) -> tuple[int, int]:
    length = min(math.ceil(length), limit)
    start = min(max((twice_centre - length) // 2, 0), limit - length)
    return start, start + length
