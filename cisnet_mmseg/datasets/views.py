"""A few fixed views of each image, so that a frozen backbone's features can be kept."""

import os
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmseg.registry import TRANSFORMS
from PIL import Image

from ..io.masks import resize_mask

THIN = 0.08  # the share of a side below which a margin would repeat as stripes


@dataclass(frozen=True)
class View:
    """The ranges that one view is drawn from. The defaults stretch the image over the frame."""

    flip: bool = False
    zoom: tuple[float, float] = (1.0, 1.0)  #: above 1 crops, below 1 shrinks
    aspect: float = 1.0  #: the most by which one side grows against the other
    rotate: float = 0.0  #: degrees, either way


@TRANSFORMS.register_module()
class FixedViews(BaseTransform):
    """One of ``views`` at random, at ``size`` pixels a side. Each is the same whenever it is drawn.

    What a view shows beyond the image is mirrored background, so a shrunk object stays alone and
    small. Where the object nears the border, it is mirrored too, in the mask as well.
    """

    def __init__(self, size: int, views: Sequence[dict]) -> None:
        self.size = size
        self.views = [View(**view) for view in views]

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        index = np.random.randint(len(self.views))
        name = results["pair"].name if "pair" in results else Path(results["img_path"]).stem
        rng = np.random.default_rng([zlib.crc32(os.fsencode(name)), index])
        image, mask = self.draw(results["img"], results["gt_seg_map"], self.views[index], rng)
        return results | dict(img=image, gt_seg_map=mask, img_shape=mask.shape)

    def draw(
        self, image: np.ndarray, mask: np.ndarray, view: View, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """The image and its mask in one view."""
        zoom = np.exp(rng.uniform(*np.log(view.zoom)))
        skew = view.aspect ** rng.uniform(-0.5, 0.5)
        W, H = (max(round(self.size * zoom * s), 2) for s in (skew, 1 / skew))
        image = np.asarray(Image.fromarray(image).resize((W, H), Image.Resampling.BICUBIC))
        mask = resize_mask(mask, (H, W))

        half = (self.size - 1) / 2
        u = np.arange(self.size, dtype=np.float32) - half
        u, v = (-u if view.flip else u)[None], u[:, None]
        angle = np.radians(view.rotate) * rng.uniform(-1, 1)
        cos, sin = np.float32(np.cos(angle)), np.float32(np.sin(angle))
        left, top = (round(rng.random() * (side - self.size)) for side in (W, H))
        if not angle and W == H == self.size:
            step = -1 if view.flip else 1
            return image[:, ::step].copy(), mask[:, ::step].copy()
        x = _fold(cos * u - sin * v + (half + left), mask.max(axis=0) > 0)
        y = _fold(sin * u + cos * v + (half + top), mask.max(axis=1) > 0)
        return (
            cv2.remap(image, x, y, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT_101),
            cv2.remap(mask, x, y, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REFLECT_101),
        )


def _fold(x: np.ndarray, occupied: np.ndarray) -> np.ndarray:
    """Folds coordinates past either end of an axis into that end's empty margin, or the whole."""
    last = len(occupied) - 1
    for end, inward in ((0, 1), (last, -1)):
        margin = int(occupied[::inward].argmax()) - 1
        if margin > THIN * last and (past := inward * (end - x) > 0).any():
            x[past] = end + inward * _mirror(end - x[past], margin)
    # OpenCV 5's cubic remap would mirror the image only once, and smear its edge from there on.
    return _mirror(x, last)


def _mirror(x: np.ndarray, length: int) -> np.ndarray:
    """Coordinates reflected to and fro between 0 and ``length``."""
    return abs(x - 2 * length * np.rint(x / (2 * length)))
