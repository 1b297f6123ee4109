"""One image's result."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypedDict

import cv2
import numpy as np

from ..errors import InputError
from ..io.images import shrink
from ..io.levels import to_levels
from ..reports.sheet import highlight
from .boxes import Box


def strips(pixels: np.ndarray) -> Iterator[slice]:
    """Slices of rows of about a megapixel. Working on one at a time needs no large temporaries."""
    step = 2**20 // pixels.shape[1] + 1
    return (slice(top, top + step) for top in range(0, len(pixels), step))


class _Tracked(TypedDict, total=False):
    id: int  #: in a video, the same from frame to frame


class FoundObject(_Tracked):
    """One connected part of a mask."""

    box: list[int]  #: x, y, width and height
    area: int  #: in pixels
    confidence: float  #: that it is real; from a model with no check, its mean probability


class Verdict(NamedTuple):
    """What the search concluded."""

    score: float
    accepted: list[tuple[Box, float]]  #: each candidate that it kept, with its confidence
    ids: Sequence[int] = ()  #: theirs, in a video


@dataclass(eq=False)
class Prediction:
    """What a model found in one image.

    Example: ``Image.fromarray(Predictor()("photo.jpg").overlay()).save("overlay.png")``

    Attributes:
        probability: (H, W) float32 from 0 to 1, at the image's size and never stretched.
        threshold: The probability above which a pixel is in the mask.
        image: The (H, W, 3) uint8 RGB pixels that the model was given.
        alpha: The image's (H, W) uint8 opacity, if any of it is transparent.
        profile: The ICC profile of ``image``, and so of the overlay and the cut-out, if it has one.
        verdict: What the search concluded, unless the model took one plain look.
    """

    probability: np.ndarray = field(repr=False)
    threshold: float = 0.5
    image: np.ndarray | None = field(default=None, repr=False)
    alpha: np.ndarray | None = field(default=None, repr=False)
    profile: bytes | None = field(default=None, repr=False)
    verdict: Verdict | None = field(default=None, repr=False)

    @cached_property
    def score(self) -> float:
        """The probability that the image holds an object: its likeliest candidate's confidence."""
        if self.verdict:
            return round(self.verdict.score, 4)
        confidences = [found["confidence"] for found in self.objects]
        return max(confidences or [round(float(self.probability.max()), 4)])

    @cached_property
    def mask(self) -> np.ndarray:
        """(H, W) booleans: where the probability is above the threshold."""
        return self.probability > self.threshold

    @cached_property
    def levels(self) -> np.ndarray:
        """The probability as (H, W) uint8, as it is saved and scored."""
        levels = np.empty(self.probability.shape, np.uint8)
        for rows in strips(levels):
            levels[rows] = to_levels(self.probability[rows])
        return levels

    @cached_property
    def objects(self) -> list[FoundObject]:
        """The mask's 8-connected parts, largest first."""
        x, y, width, height = cv2.boundingRect(self.mask.view(np.uint8))
        if not width:
            return []
        mask, probability = (
            a[y : y + height, x : x + width] for a in (self.mask, self.probability)
        )
        count, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
        stats[:, :2] += x, y
        totals = np.zeros(count)
        for rows in strips(mask):
            sums = np.bincount(labels[rows][mask[rows]], probability[rows][mask[rows]])
            totals[: len(sums)] += sums
        found = [
            self._judged(FoundObject(box=box, area=area, confidence=round(total / area, 4)))
            for (*box, area), total in zip(stats[1:].tolist(), totals[1:].tolist(), strict=True)
        ]
        return sorted(found, key=lambda part: -part["area"])

    def _judged(self, part: FoundObject) -> FoundObject:
        """Gives a part the confidence and the id of the candidate that it came from."""
        if self.verdict and (accepted := self.verdict.accepted):
            box = Box.of_rect(part["box"])
            index = max(range(len(accepted)), key=lambda i: accepted[i][0].iou(box))
            part["confidence"] = round(accepted[index][1], 4)
            if self.verdict.ids:
                part["id"] = self.verdict.ids[index]
        return part

    def overlay(self, longest: int | None = None) -> np.ndarray:
        """Draws the image with its objects tinted and outlined, as (H, W, 3) uint8 RGB.

        An image with a side of more than ``longest`` pixels is shrunk to that.
        """
        rgb, mask = self.pixels(), self.mask
        if longest and longest < max(mask.shape):
            rgb, mask = shrink(rgb, longest), shrink(mask * np.uint8(255), longest) > 63
        return highlight(rgb, mask)

    def cutout(self) -> np.ndarray:
        """Cuts the objects out, as (H, W, 4) uint8 RGBA with the probability as the alpha.

        The background is erased, and not only hidden.
        """
        rgba = cv2.cvtColor(self.pixels(), cv2.COLOR_RGB2RGBA)
        rgba[..., 3] = self.levels if self.alpha is None else np.minimum(self.levels, self.alpha)
        rgba.view(np.uint32)[..., 0] *= self.mask
        return rgba

    def to_json(self, name: str | None = None) -> str:
        """Gives the image's ``width``, ``height``, ``score`` and ``objects``, after its name."""
        height, width = self.mask.shape
        record = dict(width=width, height=height, score=self.score, objects=self.objects)
        return json.dumps(record if name is None else {"image": name, **record})

    def pixels(self) -> np.ndarray:
        """Gives ``image``, or raises if there is none."""
        if self.image is None:
            raise InputError("This Prediction was made without its image. Give it `image`.")
        return self.image
