"""The candidates in a look, and the one map that all the looks at an image add up to."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from .boxes import Box
from .network import Look, to_probability

#: The logit above which pixels form a candidate. Below 0, so that faint ones get a closer look.
SEED = -1.0
#: The most candidates in one look. Smaller ones count as part of their nearest neighbour.
MAX_CANDIDATES = 200


@dataclass(eq=False)
class Candidate:
    """One connected part of a look's mask."""

    layer: "Layer" = field(repr=False)
    label: int  #: its number in the layer's ``parts``
    box: Box  #: in the image's pixels
    confidence: float  #: the probability that it is real


@dataclass(eq=False)
class Layer:
    """A look at a window of the image. ``depth`` counts the zooms that led to it."""

    window: Box
    look: Look
    depth: int = 0
    parts: np.ndarray = field(init=False)

    def candidates(self) -> list[Candidate]:
        """Finds the mask's parts. There is always one, be it only the likeliest spot."""
        logits, presence = self.look
        seeds = logits >= min(SEED, logits.max() - 1)
        _, parts, stats, _ = cv2.connectedComponentsWithStats(seeds.view(np.uint8))
        self.parts = np.asarray(parts, np.int32)
        labels, values = self.parts[seeds], logits[seeds]
        weights = _sigmoid(values)
        totals = np.bincount(labels, weights).clip(1e-30)
        if presence is None:
            confidences = totals / stats[:, 4].clip(1)
        else:
            confidences = _sigmoid(np.bincount(labels, weights * presence[seeds]) / totals)
        peaks = np.full(len(stats), -np.inf, np.float32)
        np.maximum.at(peaks, labels, values)
        # What would not show in the mask cannot count as found.
        confidences = np.where(peaks > 0, confidences, np.minimum(confidences, _sigmoid(peaks)))
        largest = 1 + np.argsort(-stats[1:, 4], kind="stable")[:MAX_CANDIDATES]
        self.parts[~np.isin(self.parts, largest, kind="table")] = 0
        return [
            Candidate(self, label, self._in_image(stats[label, :4]), float(confidences[label]))
            for label in largest.tolist()
        ]

    def _in_image(self, rect: np.ndarray) -> Box:
        return Box.of_rect(rect.tolist()).over(self.window, self.parts.shape)

    def scaled(self, factors: dict[int, float]) -> np.ndarray:
        """Gives its logits, with the probability around each part scaled. The default is 0."""
        table = np.zeros(self.parts.max() + 1, np.float32)
        table[list(factors)] = list(factors.values())
        if (table[1:] == table[1]).all():
            factor = table[1]
        else:
            outside = (self.parts == 0).view(np.uint8)
            _, nearest = cv2.distanceTransformWithLabels(outside, cv2.DIST_L2, 3)
            by_nearest = np.zeros(nearest.max() + 1, np.float32)
            by_nearest[nearest[outside == 0]] = table[self.parts[outside == 0]]
            factor = by_nearest[nearest]
        logits = self.look.logits
        p = (factor * _sigmoid(logits)).clip(1e-7, 1 - 1e-6)
        return np.where(factor == 1, logits, np.log(p / (1 - p)))


@dataclass(frozen=True)
class Findings:
    """What a search of one image ended with."""

    candidates: list[Candidate]
    min_confidence: float

    @property
    def score(self) -> float:
        """The probability that the image holds an object."""
        return max((x.confidence for x in self.candidates), default=0.0)

    @property
    def accepted(self) -> list[Candidate]:
        """The candidates that count as objects."""
        return [x for x in self.candidates if x.confidence >= self.min_confidence]

    def probability(self, image: Box, shape: Sequence[int], threshold: float) -> np.ndarray:
        """Draws the (H, W) map of ``image`` at ``shape``.

        A rejected candidate is dimmed by its confidence, and always to below the threshold. It is
        dimmed again by how far it is behind the likeliest one, so that clutter does not bury that.
        """
        factors: dict[Layer, dict[int, float]] = {}
        score = max(self.score, 1e-30)
        for x in self.candidates:
            dimmed = min(x.confidence**2 / score, 0.9 * threshold)
            factor = 1 if x.confidence >= self.min_confidence else dimmed
            factors.setdefault(x.layer, {})[x.label] = factor
        canvas = np.zeros(shape[:2], np.float32)
        scale = np.divide(canvas.shape[::-1], image[2:]).tolist() * 2
        for i, layer in enumerate(sorted(factors, key=lambda layer: -layer.window.area)):
            edges = (round(edge * s) for edge, s in zip(layer.window, scale, strict=True))
            if not (place := canvas[Box(*edges).pixels]).size:
                continue
            logits = layer.scaled(factors[layer])
            if i == 0:  # the largest is drawn in place, which saves a copy of a huge map
                to_probability(logits, place.shape, out=place)
            else:
                np.maximum(place, to_probability(logits, place.shape), out=place)
        return canvas


def _sigmoid(x: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-x.clip(-60, 60)))
