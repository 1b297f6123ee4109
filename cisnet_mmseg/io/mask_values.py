"""The values and colours that a user, or a known set's layout, names as object or ignored."""

import re
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import ImageColor

from ..errors import InputError
from .mask_files import MaskFile

IGNORE = 255  #: the label of the pixels that no loss counts
LOSSY_TOLERANCE = 48  # how far JPEG's noise may move a channel


@dataclass(frozen=True)
class MaskValues:
    """Names values, each as ``3``, ``1-20``, ``red``, ``#800000`` or ``128,0,0``.

    With ``object``, all other values are background. Without it, all are object but those in
    ``background``, which is 0 by default.
    """

    object: tuple[str, ...] = ()
    background: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    tolerance: int = 0  #: how far a channel may lie from a named value

    def __post_init__(self) -> None:
        named = [_parse(text) for text in (*self.object, *self.background, *self.ignore)]
        if len(set(named)) < len(named):
            raise InputError(f"A mask value is named twice: {self}. Give each one meaning.")

    def __bool__(self) -> bool:
        return bool(self.object or self.background or self.ignore)

    def __str__(self) -> str:
        kinds = dict(object=self.object, background=self.background, ignored=self.ignore)
        if not self.object:
            kinds.update(object=("all other values",), background=self.background or ("0",))
        return "; ".join(f"{kind}: {' '.join(texts)}" for kind, texts in kinds.items() if texts)

    def labels(self, mask: MaskFile) -> np.ndarray:
        """Gives (H, W) uint8 labels: 0, 1 for the object, and ``IGNORE``."""
        if self.object:
            labels = self.find(self.object, mask).view(np.uint8)
        else:
            labels = (~self.find(self.background or ("0",), mask)).view(np.uint8)
        if self.ignore:
            labels[self.find(self.ignore, mask)] = IGNORE
        return labels

    def find(self, texts: tuple[str, ...], mask: MaskFile) -> np.ndarray:
        """Marks the pixels that have one of the values, as (H, W) booleans."""
        found = np.zeros(mask.plane.shape, bool)
        for value in map(_parse, texts):
            is_range = len(value) == 2 and value[0] != value[1]
            slack = max(self.tolerance, LOSSY_TOLERANCE * (mask.lossy and not is_range))
            ends = np.array([value, value] if len(value) == 3 else [[v] * 3 for v in value])
            low, high = ends[0] - slack, ends[1] + slack
            if mask.colours is None or (len(value) == 2 and mask.form != "colours"):
                found |= (mask.plane >= low.max()) & (mask.plane <= high.min())
            elif mask.form == "indices":
                found |= ((mask.colours >= low) & (mask.colours <= high)).all(axis=1)[mask.plane]
            else:
                inside = cv2.inRange(mask.colours, low.astype(float), high.astype(float)) > 0
                found |= inside & (mask.plane > 0) if mask.form == "alpha" else inside
        return found


def _parse(text: str) -> tuple[int, ...]:
    """A range of numbers as (low, high), or a colour as (red, green, blue)."""
    if match := re.fullmatch(r"(-?\d{1,10})(?:-(\d{1,10}))?", text):
        value = int(match[1]), int(match[2] or match[1])
        if value[0] <= value[1]:
            return value
    try:
        colour = ImageColor.getrgb(f"rgb({text})" if text.count(",") == 2 else text)[:3]
        if max(colour) <= 255:
            return colour
    except ValueError:
        pass
    raise InputError(
        f"{text!r} is no mask value. Give a number, a range such as 1-20, or a colour such as "
        "red, '#800000' or 128,0,0."
    )
