"""Training views like those that the search takes of real photos."""

import os
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from mmseg.registry import TRANSFORMS

from ..data.pairs import Pair
from ..data.scenes import holds_object
from ..errors import InputError
from ..inference.boxes import Box
from ..io.images import read_image
from ..io.masks import resize_mask
from .cameras import at_night, blinded, from_afar
from .collage import blend_in
from .crops import background_box, distractor_box, object_box
from .views import FixedViews, View

Sample = tuple[np.ndarray, np.ndarray]  #: an image and its mask

SUBJECTS = ("image", "object", "collage", "background", "distractor")
MAX_KEPT = 20_000  # views, at about 50 kB each


@dataclass(frozen=True)
class SearchView(View):
    """A ``View`` of one of the ``SUBJECTS``. ``zoom`` and ``aspect`` apply to ``"image"`` alone."""

    of: str = "image"
    night: float = 0.0  #: the chance of a camera trap's night shot
    far: float = 0.0  #: the chance of a low resolution


@TRANSFORMS.register_module()
class SearchViews(FixedViews):
    """Reads a ``CODDataset``'s sample, and gives one of its fixed views at random.

    A view is of the whole ``image``, of an ``object`` as the zoom frames it, of a ``collage`` in
    which it is small, of its widest ``background``, or of a ``distractor`` in that background.

    Args:
        each: Gives each image only so many neighbouring ``views``, picked by its name, for a
            backbone that is too slow to see them all.
    """

    def __init__(self, size: int, views: Sequence[dict], each: int | None = None) -> None:
        self.size, self.each = size, each
        self.views = [SearchView(**view) for view in views]
        if unknown := [view["of"] for view in views if view.get("of", "image") not in SUBJECTS]:
            raise InputError(f"A view is of {unknown[0]!r}; use one of {', '.join(SUBJECTS)}.")
        self._kept: dict[tuple[Pair, int], tuple[np.ndarray, np.ndarray]] = {}

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        index = np.random.randint(self.each or len(self.views))
        image, mask = self.view(results["pair"], index, results["pairs"])
        shapes = dict.fromkeys(("img_shape", "ori_shape"), mask.shape)
        return results | shapes | dict(img=image, gt_seg_map=mask, seg_fields=["gt_seg_map"])

    def view(self, pair: Pair, index: int, others: Sequence[Pair]) -> Sample:
        """Gives a view in BGR. It is drawn once and then kept compressed, which is much faster."""
        # A crop might miss an object whose place is not known, so it has only two whole views.
        index = min(index, 1) if holds_object(pair) else index
        if (files := self._kept.get((pair, index))) is None:
            seed = zlib.crc32(os.fsencode(pair.name))
            rng, first = np.random.default_rng([seed, index]), seed if self.each else 0
            whole = SearchView(flip=bool(index), night=0.5 * index, far=0.4 * index)
            listed = self.views[(first + index) % len(self.views)]
            view: Any = whole if holds_object(pair) else listed
            image, mask = self._draw(pair, view, others, rng)
            files = cv2.imencode(".jpg", image)[1], cv2.imencode(".png", mask)[1]
            if len(self._kept) < MAX_KEPT:
                self._kept[pair, index] = files
        image, mask = (np.asarray(cv2.imdecode(file, cv2.IMREAD_UNCHANGED)) for file in files)
        return image, mask

    def _draw(
        self, pair: Pair, view: SearchView, others: Sequence[Pair], rng: np.random.Generator
    ) -> Sample:
        image, mask = _read(pair)
        if view.of == "image":
            image, mask = self.draw(image, mask, view, rng)
        elif view.of == "collage":
            image, mask = self._collage((image, mask), others, rng)
        else:
            image, mask = _crop(_turned((image, mask), view.rotate, rng), view.of, rng)
        flip = view.flip and view.of != "image"
        image, mask = self.draw(image, mask, View(flip=flip), rng)
        if rng.random() < view.night:
            image = at_night(image, rng)
        if rng.random() < view.far:
            image = from_afar(image, rng)
        if not mask.any() and rng.random() < 0.02:
            image = blinded(image, rng)
        return image, mask

    def _collage(self, sample: Sample, others: Sequence[Pair], rng: np.random.Generator) -> Sample:
        """Most pieces hold no object, so being a piece says nothing about holding one."""

        def other() -> Sample:
            drawn = (others[i] for i in rng.integers(len(others), size=20))
            return (
                _read(found)
                if (found := next((p for p in drawn if not holds_object(p)), None))
                else sample
            )

        grounds = [_crop(other(), "background", rng) for _ in range(3)]
        ground = max(grounds, key=lambda x: (not x[1].any(), x[1].size))
        scene = self.draw(*ground, View(), rng)
        pieces = [x for x in grounds if x is not ground] + [_crop(other(), "distractor", rng)]
        objects = [other() for _ in range(rng.integers(3) * sample[1].any())] + [sample]
        pieces += [_crop(x, "object", rng, margins=(0.2, 0.9)) for x in objects]
        for piece in pieces:
            blend_in(scene, piece, self.size * np.exp(rng.uniform(*np.log([0.13, 0.55]))), rng)
        return scene


def _read(pair: Pair) -> Sample:
    image = cv2.cvtColor(read_image(pair.image), cv2.COLOR_RGB2BGR)
    return image, resize_mask(pair.read_labels(), image.shape)


def _turned(sample: Sample, degrees: float, rng: np.random.Generator) -> Sample:
    if not degrees:
        return sample
    size = sample[1].shape[::-1]
    matrix = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), rng.uniform(-1, 1) * degrees, 1)
    image, mask = (
        cv2.warpAffine(x, matrix, size, None, method, cv2.BORDER_REFLECT_101)
        for x, method in zip(sample, (cv2.INTER_CUBIC, cv2.INTER_NEAREST), strict=True)
    )
    return image, mask


def _crop(
    sample: Sample, of: str, rng: np.random.Generator, margins: tuple[float, float] = (0.08, 0.45)
) -> Sample:
    """Where there is no object it takes a distractor, and where there is no background, all."""
    image, mask = sample
    whole = Box.of_image(mask.shape)
    if of == "background":
        box = background_box(mask, rng)
    elif of == "object" and (box := object_box(mask, rng)):
        box = box.window(rng.uniform(*margins), whole)
    else:
        box = distractor_box(image, mask, rng)
    return image[(box or whole).pixels], mask[(box or whole).pixels]
