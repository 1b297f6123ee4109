"""Says what kind of values one mask holds: flat labels, or one tone with soft edges."""

from enum import Enum, auto
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from .mask_files import DARK, LIGHT, MaskFile, count_within

#: The share of a value's pixels that equal their right and lower neighbours, from which on it is
#: a flat area. Squares of 2 x 2 have a quarter; noise and soft edges have next to none.
FLAT = 0.2
MOST_COLOURS = 4096
NO_BACKGROUND = "it has several values, and no background of 0 or black"
VOC_VOID = 0xE0E0C0  # the colour of index 255 in the palette of VOC and LabelMe
_PACK = np.array([1 << 16, 1 << 8, 1])


class Kind(Enum):
    """What a mask's values are like."""

    WHITE = auto()  #: 0 and 255 alone
    SOFT = auto()  #: one tone on black, with soft edges or noise
    CLASSES = auto()  #: 0 and small numbers
    CLASSES_AND_255 = auto()
    GREYS_AND_255 = auto()  #: the greys may be classes, tones of the object, or background
    IDS = auto()  #: any other flat values or colours


class Contents(NamedTuple):
    """The values of a mask. Colours are numbered as 0xRRGGBB."""

    plane: np.ndarray  #: (H, W), with 0 for black and, where the file has a white, 255 for it
    values: frozenset[int]  #: of a lossy file, only the lowest and the highest
    kind: Kind


def contents_of(mask: MaskFile) -> Contents:
    """Finds a mask's values and their kind."""
    if mask.form == "colours" and mask.colours is not None:
        return _coloured(mask.plane, mask.colours, mask.lossy)
    plane, low, top = mask.plane, int(mask.plane.min()), int(mask.plane.max())
    if low >= 0 and top == 65535:  # as white, with the low numbers kept apart from 0
        plane = ((plane.astype(int) + 256) // 257).astype(np.uint8)
        low, top = int(plane.min()), 255
    if mask.lossy or (low >= 0 and not count_within(plane, 1, top - 1)):
        values, is_flat = frozenset({low, top}), not mask.lossy or not count_within(plane, 1, 254)
    else:
        values = frozenset(_histogram(plane)[0].tolist())
        is_flat = top <= DARK or _is_flat(plane)
    if not is_flat and mask.form == "indices" and mask.colours is not None:
        # Shades that fade to black are a soft picture that was saved with a palette.
        shades = mask.colours.max(axis=1)
        if len(values) > DARK and shades[list(values - {0})].min() <= DARK:
            return Contents(shades[plane], values, Kind.SOFT)
        is_flat = True
    if is_flat:
        return Contents(plane, values, _flat_kind(mask, plane, values))
    may_be_thin_classes = not mask.lossy and values - {255} <= {0, 1, 2, 3}
    return Contents(plane, values, Kind.GREYS_AND_255 if may_be_thin_classes else Kind.SOFT)


def _coloured(brightest: np.ndarray, rgb: np.ndarray, lossy: bool) -> Contents:
    counted = None if lossy else Image.fromarray(rgb).getcolors(MOST_COLOURS)
    colours = np.array([colour for _, colour in counted or []], int).reshape(-1, 3)
    if counted and (black := int(brightest.min())) <= DARK < brightest.max():  # it may be off-black
        colours[colours.max(axis=1) == black] = 0
        brightest = cv2.threshold(brightest, black, 255, cv2.THRESH_TOZERO)[1]
    values = frozenset((colours @ _PACK).tolist())
    is_flat = counted and (len(values) <= 2 or _is_flat(brightest))
    return Contents(brightest, values, Kind.IDS if is_flat else Kind.SOFT)


def _flat_kind(mask: MaskFile, plane: np.ndarray, values: frozenset[int]) -> Kind:
    if mask.form not in ("numbers", "indices") or values == {0}:
        return Kind.IDS
    if not (others := values - {0, 255}):
        is_void = mask.colours is not None and mask.colours[255] @ _PACK == VOC_VOID
        return Kind.CLASSES_AND_255 if is_void else Kind.WHITE
    are_classes = mask.form == "indices" or max(others) <= DARK
    if 255 not in values:
        return Kind.CLASSES if are_classes and mask.form == "numbers" else Kind.IDS
    if max(others) > 255:
        return Kind.IDS
    if not are_classes and len(others) > 1 and _is_rim(plane):
        return Kind.SOFT
    if mask.form == "numbers" and are_classes and min(others) > 3 and _is_backdrop(plane):
        return Kind.SOFT
    if len(others) > LIGHT:  # ids that count up through 255
        return Kind.IDS
    return Kind.CLASSES_AND_255 if are_classes else Kind.GREYS_AND_255


def _is_rim(plane: np.ndarray) -> bool:
    """Whether the greys only edge the white, as in a soft mask that was enlarged in blocks."""
    is_mostly_white = count_within(plane, 1, 254) < count_within(plane, 255, 255)
    return is_mostly_white and not _count_level(plane, 0, 1, 254)


def _is_backdrop(plane: np.ndarray) -> bool:
    """Whether the dark greys lie along the frame behind a solid white shape, as in endoscopy.

    A class with "ignore" is the other way round: its white is an outline, or reaches the frame.
    """
    frame = _frame(plane)
    is_solid = 2 * _count_level(plane, 0, 255, 255) > count_within(plane, 255, 255)
    return bool(is_solid and frame.max() < 255 and np.mean(frame > 0) > 0.25)


def _frame(plane: np.ndarray) -> np.ndarray:
    return np.concatenate([*plane[[0, -1]], *plane.T[[0, -1]]])


def _count_level(plane: np.ndarray, noise: int, low: int, high: int) -> int:
    """Counts the pixels from ``low`` to ``high`` whose 5 x 5 surroundings are level."""
    spread = cv2.morphologyEx(plane, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
    return count_within(plane * (spread <= noise), low, high)


def _histogram(plane: np.ndarray, where: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The values that occur, and how often each does."""
    if plane.dtype != np.uint8:
        return np.unique(plane if where is None else plane[where], return_counts=True)
    chosen = None if where is None else where.view(np.uint8)
    counts = cv2.calcHist([plane], [0], chosen, [256], [0, 256]).ravel()
    return np.flatnonzero(counts), counts[counts > 0]


def _is_flat(plane: np.ndarray) -> bool:
    """Whether at least half of the values between black and white form areas."""
    inside = np.zeros(plane.shape, bool)
    inside[:-1, :-1] = (plane[:-1, :-1] == plane[1:, :-1]) & (plane[:-1, :-1] == plane[:-1, 1:])
    (values, counts), (inner, inner_counts) = _histogram(plane), _histogram(plane, inside)
    flat = inner[inner_counts >= FLAT * counts[np.searchsorted(values, inner)]]
    between = np.setdiff1d(values, [0, 255])
    return 2 * len(np.intersect1d(flat, between)) >= len(between)


def black_border(plane: np.ndarray) -> float:
    """Gives the share of an (H, W) mask's outermost pixels that are black."""
    return float(np.mean(_frame(plane) <= DARK))


def soft_object(plane: np.ndarray, lossy: bool, fringe: int = 0) -> np.ndarray | str:
    """Cuts one tone on black at half its height, as (H, W) booleans, or says why it cannot.

    Flat areas up to ``fringe`` are background, where they would otherwise be a third tone.
    """
    top = int(plane.max())
    if plane.dtype != np.uint8:
        return soft_object(np.rint(plane.clip(0) * (255 / max(top, 1))).astype(np.uint8), lossy)
    if top <= DARK:
        if top and np.ptp(cv2.blur(plane, (9, 9))) >= top / 2:
            return "lossy compression has mixed up its labels"
        return np.zeros(plane.shape, bool)
    tone = 255 if top >= LIGHT else int(np.percentile(plane[plane > top // 2], 50 if lossy else 90))
    dark, light = max(tone // 8, DARK // 2), tone - tone // 8
    bright, between = count_within(plane, light, 255), count_within(plane, dark + 1, light - 1)
    smaller_part = min(bright, plane.size - bright - between)
    if between > min(plane.size / 4, max(2 * smaller_part, plane.size / 50)):
        return "it is full of mid-tones, like a photo or a probability map"
    if tone / 2 < plane.min() < top - DARK // 2:
        return NO_BACKGROUND
    third_tone = max(dark, fringe) + 1, light - 1
    if between > bright / 20 and _count_level(plane, lossy * tone // 32, *third_tone) > bright / 20:
        return "it has flat areas of a third tone"
    return plane > (tone + 1) // 2
