"""What the editor and the training of its head both know about clicks."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

#: The largest logit, either way, that the click head is shown.
SURE = 6.0
#: The most clicks that it is shown.
MAX_CLICKS = 12


class Click(NamedTuple):
    """A click on the pixel in column ``x`` and row ``y``."""

    x: int
    y: int
    positive: bool  #: on the object, and not on the background


def click_table(clicks: Sequence[Click], shape: Sequence[int]) -> np.ndarray:
    """Gives the head's (MAX_CLICKS, 3) input for the latest clicks on a picture of ``shape``."""
    table = np.zeros((MAX_CLICKS, 3), np.float32)
    for row, (x, y, positive) in zip(table, reversed(clicks), strict=False):
        row[:] = (2 * x + 1) / shape[1] - 1, (2 * y + 1) / shape[0] - 1, 2 * positive - 1
    return table


def reach(before: np.ndarray, after: np.ndarray, click: Click) -> np.ndarray:
    """Says which pixels a click may change: the corrected region that it lies in, with its rim.

    ``before`` and ``after`` are masks. So a click on the object only adds, and one on the
    background only removes.
    """
    changed = (after != before) & (after == click.positive)
    changed[click.y, click.x] = True
    region = changed.astype(np.uint8)
    cv2.floodFill(region, None, (click.x, click.y), (2,), flags=8)  # type: ignore[call-overload]
    return cv2.dilate((region == 2).view(np.uint8), np.ones((5, 5), np.uint8)).view(bool)


def largest_error(mask: np.ndarray, truth: np.ndarray) -> Click | None:
    """Simulates a user, who clicks at the wrong pixel that is farthest from any right one."""
    best, click = 0.0, None
    for positive, wrong in ((True, truth & ~mask), (False, mask & ~truth)):
        depths = cv2.distanceTransform(np.pad(wrong, 1).view(np.uint8), cv2.DIST_L2, 5)
        _, depth, _, (x, y) = cv2.minMaxLoc(depths)
        if depth > best:
            best, click = depth, Click(x - 1, y - 1, positive)
    return click
