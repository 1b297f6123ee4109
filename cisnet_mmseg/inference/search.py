"""The search: look at the whole image, zoom in on each candidate, and check it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import cv2
import numpy as np

from ..errors import InputError
from .boxes import MIN_SIDE, Box
from .findings import Candidate, Findings, Layer
from .network import Look, Network

#: The most zoomed looks that follow the first look, and again the tiles. Further candidates keep
#: the verdict of the look before.
MAX_ZOOMS = {"fast": 0, "normal": 4, "thorough": 10}
#: The margin around a candidate, as a share of its size.
MARGIN = 0.25
#: A candidate below this confidence gets no closer look, so an empty scene usually takes one.
WORTH_A_LOOK = 0.06
#: A zoom pays if its window is at most this share of the last one: at first, and then again.
PAYS = (0.8, 0.25)
#: A tile's share of each side. Three of them overlap by a quarter.
TILE = 0.4
#: A closer look outweighs the last by the ratio of their areas to these powers: in the mask, and in
#: the check, which gains from seeing the surroundings too.
POWERS = (1.0, 0.3)
#: How much a mask that was carried over from an earlier frame counts, against one of this frame.
CARRIED = 0.3


@dataclass(frozen=True)
class Search:
    """How hard to look, and how sure to be. With the defaults it is one plain look.

    Attributes:
        level: ``"fast"`` takes one look, ``"normal"`` zooms, and ``"thorough"`` adds nine tiles.
        min_confidence: The confidence from which a candidate counts as an object.
    """

    level: str = "fast"
    min_confidence: float = 0.0

    def __post_init__(self) -> None:
        if not (isinstance(self.level, str) and self.level in MAX_ZOOMS):
            raise InputError(f"search is {self.level!r}; use one of {', '.join(MAX_ZOOMS)}.")
        if not (isinstance(self.min_confidence, int | float) and 0 <= self.min_confidence <= 1):
            raise InputError(f"min_confidence is {self.min_confidence!r}; it must be from 0 to 1.")

    @classmethod
    def of_model(cls, model: Mapping[str, Any], **given: Any) -> "Search":
        """Reads a config's ``model``. ``search`` and ``min_confidence`` win, unless None."""
        settings = dict(model.get("test_cfg") or {})
        settings |= {key: value for key, value in given.items() if value is not None}
        default = 0.5 if model.get("presence_head") else 0.0
        return cls(settings.get("search", "fast"), settings.get("min_confidence", default))

    def __call__(
        self, rgb: np.ndarray, first: Look, network: Network, known: Sequence[Candidate] = ()
    ) -> Findings:
        """Searches an (H, W, 3) uint8 RGB image, given the network's look at all of it.

        Candidates that are ``known`` already are kept, and nothing is looked for in their place.
        """
        image = Box.of_image(rgb.shape)
        found = self._pursue(rgb, Layer(image, first).candidates(), known, network)
        if self.level == "thorough":
            wary = _with_odds(network, TILE**2)
            tiles = (Layer(x, _look(rgb[x.pixels], first, wary)) for x in _tiles(image))
            more = [x for tile in tiles for x in tile.candidates() if x.confidence > WORTH_A_LOOK]
            found = self._pursue(rgb, more, found, wary)
        return Findings(found, self.min_confidence)

    def _pursue(
        self, rgb: np.ndarray, found: list[Candidate], known: Sequence[Candidate], network: Network
    ) -> list[Candidate]:
        """Zooms in on the candidates that are no ``known`` object, and adds the result to those."""
        image = Box.of_image(rgb.shape)
        taken = [x.box.window(0.1, image) for x in known if x.confidence >= self.min_confidence]
        found = [x for x in found if all(x.box.share_in(box) < 0.7 for box in taken)]
        for _ in range(MAX_ZOOMS[self.level]):
            if not (worth := [x for x in found if _is_open(x, found, image)]):
                break
            best = max(worth, key=_urgency)
            found = _zoom(rgb, best, found, _window(best, found, image), network)
        return [*known, *found]

    def follow(self, rgb: np.ndarray, known: list[Candidate], network: Network) -> list[Candidate]:
        """Looks once more at candidates that were carried over from an earlier frame."""
        found, image = known, Box.of_image(rgb.shape)
        for _ in range(MAX_ZOOMS[self.level] or 1):
            if not (stale := [x for x in found if x in known]):
                break
            best = max(stale, key=_urgency)
            boxes = (image, image) if self.level == "fast" else _window(best, found, image)
            found = _zoom(rgb, best, found, boxes, network, CARRIED)
        return found


def _with_odds(network: Network, share: float) -> Network:
    """The check's odds are those of a whole photo. A part has only its ``share`` of them."""

    def lowered(look: Look) -> Look:
        return look if look.presence is None else Look(look.logits, look.presence + math.log(share))

    return lambda images: [lowered(look) for look in network(images)]


def _tiles(image: Box) -> Iterator[Box]:
    width, height = round(TILE * image.width), round(TILE * image.height)
    for y, x in product((0, 0.5, 1), repeat=2) if min(width, height) >= MIN_SIDE else ():
        left, top = round(x * (image.width - width)), round(y * (image.height - height))
        yield Box.of_rect((left, top, width, height))


def _urgency(x: Candidate) -> float:
    return x.confidence * x.box.area**0.25


def _is_cut(x: Candidate, image: Box) -> bool:
    """Whether it reaches an edge of its window beyond which the image goes on."""
    return any(a == b != c for a, b, c in zip(x.box, x.layer.window, image, strict=True))


def _window(x: Candidate, others: list[Candidate], image: Box) -> tuple[Box, Box]:
    """Its box with those of any pieces beside it, such as legs, and the window around that."""
    box, margin = x.box, MARGIN * (1 + _is_cut(x, image))
    near = box.window(margin, image)
    for other in others:
        both = box | other.box
        if (
            other.confidence > WORTH_A_LOOK
            and (other.box & near).area
            and both.area < 3 * x.box.area
        ):
            box = both
    return box, box.window(margin, image)


def _is_open(x: Candidate, others: list[Candidate], image: Box) -> bool:
    """Whether a closer look at it would pay."""
    if x.confidence < WORTH_A_LOOK or x.layer.depth >= len(PAYS):
        return False
    if _is_cut(x, image):
        return True
    return _window(x, others, image)[1].area <= PAYS[x.layer.depth] * x.layer.window.area


def _zoom(
    rgb: np.ndarray,
    x: Candidate,
    found: list[Candidate],
    boxes: tuple[Box, Box],
    network: Network,
    trust: float = 1.0,
) -> list[Candidate]:
    """Looks closer at a candidate, and replaces it and its neighbours with what is seen there."""
    image, (box, window) = Box.of_image(rgb.shape), boxes
    closer = _look_closer(rgb, window, x.layer, network, trust)
    seen = [y for y in closer.candidates() if not _is_cut(y, image) or y.box.share_in(box) > 0.25]
    return seen + [y for y in found if y.box.share_in(window) < 0.9]


def _look_closer(
    rgb: np.ndarray, window: Box, before: Layer, network: Network, trust: float
) -> Layer:
    """Looks at a window, and averages that with an earlier look, the closer one counting more.

    Every other look is mirrored, so that the two make different mistakes.
    """
    now = _look(rgb[window.pixels], before.look, network, mirrored=before.depth % 2 == 0)
    inside = window.share_in(before.window) > 0.8
    maps = []
    for new, old, power, share in zip(now, before.look, POWERS, (trust, 1), strict=True):
        if new is not None and old is not None:
            weight = inside * share / (1 + (before.window.area / window.area) ** power)
            maps.append(new + weight * (_cropped(old, before.window, window, new.shape) - new))
    return Layer(window, Look(*maps), before.depth + 1)


def _look(crop: np.ndarray, like: Look, network: Network, mirrored: bool = False) -> Look:
    """Stretches a crop straight from the photo to the size of an earlier look, and looks at it."""
    step = -1 if mirrored else 1
    pixels = stretch_crop(crop, like.logits.shape)[:, ::step]
    (look,) = network(np.ascontiguousarray(pixels[None]))
    return Look(*(x[:, ::step] for x in look if x is not None))


def stretch_crop(crop: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Resizes an RGB crop to (height, width), without aliasing."""
    method = cv2.INTER_AREA if crop.size > 3 * shape[0] * shape[1] else cv2.INTER_CUBIC
    return cv2.resize(crop, shape[::-1], interpolation=method)


def _cropped(values: np.ndarray, over: Box, window: Box, shape: tuple[int, ...]) -> np.ndarray:
    """Resamples a map that lies ``over`` one box, to ``shape`` over another."""
    per_pixel = np.divide(values.shape[::-1], (over.width, over.height))
    steps = per_pixel * (window.width, window.height) / shape[::-1]
    start = per_pixel * np.subtract(window[:2], over[:2]) + steps / 2 - 0.5
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    matrix = np.c_[np.diag(steps), start]
    return cv2.warpAffine(values, matrix, shape[::-1], None, flags, cv2.BORDER_REPLICATE)
