"""Corrects one image's mask with clicks, boxes and a brush."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import or_
from typing import Any, NamedTuple, Protocol

import cv2
import numpy as np

from ..errors import InputError
from .boxes import Box
from .clicks import SURE, Click, click_table, reach
from .network import to_probability
from .prediction import Prediction
from .search import MARGIN

MAX_UNDOS = 100
MAX_VIEWS = 8
#: A kept view serves an object whose own window is at least this share of it.
SHARP_ENOUGH = 0.25


class ClickNetwork(Protocol):
    """The backbone and the click head. Any thread may call it."""

    def encode(self, rgb: np.ndarray) -> tuple[Any, np.ndarray]:
        """Gives a picture's features, and the (h, w) logits of what it sees there by itself."""

    def correct(
        self, features: Any, prior: np.ndarray, box: np.ndarray, clicks: np.ndarray
    ) -> np.ndarray:
        """Gives new (h, w) logits. The arguments are ``ClickHead``'s, for one picture."""


class _View(NamedTuple):
    """A window of the image, as the network has seen it."""

    window: Box
    features: Any
    hint: np.ndarray

    def cell(self, x: float, y: float) -> tuple[float, float]:
        """Converts a place in the image to one in the head's maps."""
        left, top, *_ = window = self.window
        height, width = self.hint.shape
        return (x - left) * width / window.width, (y - top) * height / window.height

    def click(self, click: Click) -> Click:
        x, y = self.cell(click.x + 0.5, click.y + 0.5)
        return Click(int(x), int(y), click.positive)

    def box_map(self, box: Box | None) -> np.ndarray:
        inside = np.full_like(self.hint, -1 if box else 0)
        if box and (box := box & self.window).area:
            (left, top), (right, bottom) = self.cell(*box[:2]), self.cell(*box[2:])
            inside[int(top) : math.ceil(bottom), int(left) : math.ceil(right)] = 1
        return inside


class _Change(NamedTuple):
    """What is needed to take one step back."""

    place: Box
    probability: np.ndarray
    clicks: tuple[Click, ...]
    box: Box | None


class Editor:
    """One image's mask under correction. ``Predictor.edit`` makes one, for one thread at a time.

    Places are in the image's pixels, with x to the right and y down. Each method returns the new
    :class:`Prediction`, and leaves the earlier ones as they were.

    Example: ``Predictor().edit("photo.jpg").click(120, 80).mask``

    Attributes:
        prediction: The result as it stands.
    """

    def __init__(self, start: Prediction, network: ClickNetwork) -> None:
        self.prediction = self._start = start
        self._network = network
        self._image = Box.of_image(start.probability.shape)
        self._views: deque[_View] = deque(maxlen=MAX_VIEWS)
        self._changes: deque[_Change] = deque(maxlen=MAX_UNDOS)
        self._steps = 0
        self._clicks: tuple[Click, ...] = ()
        self._box: Box | None = None
        # The head's 0 is the model's threshold.
        self._zero = float(_logit(np.float32(start.threshold)))

    @property
    def can_undo(self) -> bool:
        return bool(self._changes)

    def prepare(self) -> None:
        """Looks now at where the first click is likeliest, so that it need not wait."""
        self._view_of(self._around(*self._objects()[:1]) if self._objects() else self._image)

    def click(self, x: float, y: float, positive: bool = True) -> Prediction:
        """Adds what is at a pixel to the mask, or with ``positive=False`` removes it."""
        if not (0 <= x < self._image.width and 0 <= y < self._image.height):
            raise InputError(f"The click at ({x}, {y}) is outside {self._extent()}.")
        click = Click(int(x), int(y), bool(positive))
        spot = Box.of_rect((click.x, click.y, 1, 1))
        clicks, focus = (*self._clicks, click), self._around(spot)
        box = self._box if self._box and spot.share_in(self._box) else None
        view = self._view_of(self._image if focus == spot else focus)
        logits, region = self._correct(view, clicks, box)
        for _ in range(2 * (focus == spot and click.positive)):  # a new object may need a zoom
            if (closer := self._view_of(_in_image(view, region) | spot)) is view:
                break
            logits, region = self._correct(view := closer, clicks, box)

        window, place = view.window, _in_image(view, region) | spot
        inside = place.within(window)
        new = to_probability(logits + self._zero, (window.height, window.width))[inside]
        where = cv2.resize(region.view(np.uint8), (window.width, window.height))[inside] > 0
        old = self.prediction.probability[place.pixels]
        new = np.where(where, (np.maximum if click.positive else np.minimum)(old, new), old)
        if (
            new[at := (click.y - place.top, click.x - place.left)] > self._start.threshold
        ) != click.positive:
            new[at] = click.positive
        return self._change(place, new, clicks, self._box)

    def box(self, x: float, y: float, width: float, height: float) -> Prediction:
        """Marks the object that fills a box, in place of the objects that lie mostly inside it."""
        edges = x, y, x + width, y + height
        if not all(map(math.isfinite, edges)) or not (
            (box := Box(*map(round, edges)) & self._image).area
        ):
            raise InputError(
                f"The box {(x, y, width, height)} has no area inside {self._extent()}."
            )
        view = self._view_of(box)
        window, inside = view.window, view.box_map(box)
        prior = np.where(inside > 0, view.hint.clip(-SURE, SURE), np.float32(-SURE))
        logits = self._network.correct(view.features, prior, inside, click_table([], prior.shape))
        found = to_probability(logits + self._zero, (window.height, window.width))

        replaced = [part for part in self._objects() if part.share_in(box) > 0.5]
        place = reduce(or_, replaced, box)
        new = self.prediction.probability[place.pixels].copy()
        mask = self.prediction.mask[place.pixels]
        _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
        stats[:, :2] += place[:2]
        is_replaced = np.array([Box.of_rect(rect) in replaced for rect in stats[:, :4]])
        new[mask & is_replaced[np.asarray(labels, np.int32)]] = 0
        target = new[box.within(place)]
        kept = np.where(target > self._start.threshold, target, 0)
        np.maximum(kept, found[box.within(window)], out=target)
        clicks = tuple(c for c in self._clicks if not Box.of_rect((*c[:2], 1, 1)).share_in(box))
        return self._change(place, new, clicks, box)

    def paint(
        self, points: Sequence[Sequence[float]], radius: float, positive: bool = True
    ) -> Prediction:
        """Draws a stroke through ``points``, each x and y. With ``positive=False`` it erases."""
        path, far = np.array(points, float), 2 * max(self._image)
        if path.ndim != 2 or path.shape[1] != 2 or not (abs(path) <= far).all():
            raise InputError(f"A stroke needs one or more points x, y in or near {self._extent()}.")
        if not 0 < radius <= 16_000:
            raise InputError(f"The brush's radius is {radius}. Give one above 0 and up to 16,000.")
        path, pad = np.floor(path).astype(np.int32), math.ceil(radius) + 1
        place = Box(*(path.min(0) - pad).tolist(), *(path.max(0) + pad).tolist()) & self._image
        if not place.area:
            return self._change(Box(0, 0, 0, 0), np.zeros((0, 0)), self._clicks, self._box)
        stroke = np.zeros((place.height, place.width), np.uint8)
        line = np.r_[path, path[-1:]] - np.array(place[:2], np.int32)
        cv2.polylines(stroke, [line], False, (1,), max(round(2 * radius), 1))
        new = np.where(stroke, np.float32(positive), self.prediction.probability[place.pixels])
        return self._change(place, new, self._clicks, self._box)

    def clear(self) -> Prediction:
        """Empties the mask."""
        place = Box.of_rect(cv2.boundingRect(self.prediction.mask.view(np.uint8)))
        return self._change(place, np.zeros((place.height, place.width), np.float32), (), None)

    def undo(self) -> Prediction:
        """Takes back the last of up to 100 changes. With none left it changes nothing."""
        if self._changes:
            place, probability, self._clicks, self._box = self._changes.pop()
            self._steps -= 1
            self.prediction = self._pasted(place, probability) if self._steps else self._start
        return self.prediction

    def _change(
        self, place: Box, new: np.ndarray, clicks: tuple[Click, ...], box: Box | None
    ) -> Prediction:
        old = self.prediction.probability[place.pixels].copy()
        self._changes.append(_Change(place, old, self._clicks, self._box))
        self._steps += 1
        if (alpha := self._start.alpha) is not None:
            new[alpha[place.pixels] == 0] = 0
        self.prediction, self._clicks, self._box = self._pasted(place, new), clicks, box
        return self.prediction

    def _pasted(self, place: Box, values: np.ndarray) -> Prediction:
        probability = self.prediction.probability.copy()
        probability[place.pixels] = values
        return replace(self._start, probability=probability, verdict=None)

    def _objects(self) -> list[Box]:
        return [Box.of_rect(found["box"]) for found in self.prediction.objects]

    def _around(self, box: Box) -> Box:
        """Adds the objects whose windows reach the box."""
        near = (x for x in self._objects()[:50] if (x.window(MARGIN, self._image) & box).area)
        return reduce(or_, near, box)

    def _view_of(self, box: Box) -> _View:
        """The sharpest kept view that shows the box well, or else a new one."""
        window = box.window(MARGIN, self._image)
        fit = [
            view
            for view in self._views
            if box.share_in(view.window) == 1 and window.area >= SHARP_ENOUGH * view.window.area
        ]
        if not fit:
            window = self._image if window.area > 0.8 * self._image.area else window
            fit = [_View(window, *self._network.encode(self._start.pixels()[window.pixels]))]
            self._views += fit
        return min(fit, key=lambda view: view.window.area)

    def _correct(
        self, view: _View, clicks: Sequence[Click], box: Box | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Gives the head's logits for the last click, and the region that the click may change."""
        shape, crop = view.hint.shape, self.prediction.probability[view.window.pixels]
        step = max(min(crop.shape) // (2 * shape[0]), 1)  # averaging all of a huge crop is slow
        crop = cv2.resize(crop[::step, ::step], shape[::-1], interpolation=cv2.INTER_LINEAR)
        prior = (_logit(crop) - self._zero).clip(-SURE, SURE)
        seen = [view.click(c) for c in clicks if Box.of_rect((*c[:2], 1, 1)).share_in(view.window)]
        table = click_table(seen, shape)
        logits = self._network.correct(view.features, prior, view.box_map(box), table)
        # Where the head does not obey the click, a small spot does.
        x, y, positive = seen[-1]
        rows, columns = (
            np.exp(-0.125 * (np.arange(n) - at) ** 2) for n, at in zip(shape, (y, x), strict=True)
        )
        sign = 1 if positive else -1
        logits += sign * max(2 - sign * logits[y, x], 0) * np.outer(rows, columns)
        return logits, reach(prior > 0, logits > 0, seen[-1])

    def _extent(self) -> str:
        return f"the image, which is {self._image.width} pixels wide and {self._image.height} high"


def _logit(p: Any) -> Any:
    p = p.clip(1e-4, 1 - 1e-4)
    return np.log(p / (1 - p))


def _in_image(view: _View, region: np.ndarray) -> Box:
    return Box.of_rect(cv2.boundingRect(region.view(np.uint8))).over(view.window, region.shape)
