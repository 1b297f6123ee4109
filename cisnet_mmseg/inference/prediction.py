"""One image's result."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np


@dataclass(eq=False)
class Prediction:
    """``probability`` is (H, W) float32 from 0 to 1, at the image's size and never stretched."""

    probability: np.ndarray
    threshold: float = 0.5

    @cached_property
    def mask(self) -> np.ndarray:
        """(H, W) booleans: where the probability is above the threshold."""
        return self.probability > self.threshold

    @cached_property
    def objects(self) -> list[dict[str, Any]]:
        """The mask's 8-connected parts, largest first.

        Each has a ``box`` of x, y, width and height, an ``area`` in pixels, and its mean
        probability as its ``confidence``.
        """
        count, labels, stats, _ = cv2.connectedComponentsWithStats(self.mask.view(np.uint8))
        totals = np.bincount(labels[self.mask], self.probability[self.mask], minlength=count)
        found = [
            dict(box=box, area=area, confidence=round(total / area, 4))
            for (*box, area), total in zip(stats[1:].tolist(), totals[1:].tolist(), strict=True)
        ]
        return sorted(found, key=lambda part: -part["area"])
