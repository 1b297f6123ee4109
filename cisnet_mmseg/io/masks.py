"""The mask reader: one rule for each encoding in use, and a refusal for anything else."""

from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from ..errors import InputError
from . import StrPath
from .orientation import orient
from .pictures import header_of, opened, upright

DARK = 31  # the highest class index, and the brightest noise on black
LIGHT = 255 - DARK
FRINGE = 112  # the brightest of the greys that CVC-ClinicDB has in its backgrounds


class Mask(NamedTuple):
    """Where the object is, as (H, W) booleans, and the encoding that the file was read as."""

    pixels: np.ndarray
    encoding: str


class _NoRuleError(Exception):
    """Says what a file holds that no mask encoding explains."""


def read_mask(path: StrPath) -> Mask:
    """Reads a mask as it is displayed. Raises :class:`InputError` if it fits no encoding."""
    try:
        with opened(path) as image:
            return _decode(image, path)
    except _NoRuleError as fault:
        raise InputError(
            f"{path} is not a mask in a known encoding: {fault}. "
            "Save it as a PNG with 0 for the background and 255 for the object."
        ) from None


def resize_mask(mask: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """A uint8 mask at (height, width), by nearest pixel centre."""
    if mask.shape == shape[:2]:
        return mask
    return cv2.resize(mask, (shape[1], shape[0]), interpolation=cv2.INTER_NEAREST_EXACT)


def _decode(image: Image.Image, path: StrPath) -> Mask:
    lossy = image.format in ("JPEG", "MPO")
    if image.mode == "1":
        return Mask(upright(image, "L") > 0, "1-bit")
    if image.mode[0] in "IF":
        return _deep(upright(image))
    if image.mode == "L":
        return _grey(upright(image), lossy)
    if any(";16" in str(tile.args) for tile in getattr(image, "tile", ())):
        # Pillow keeps only the high byte of 16-bit colour, which would erase labels of 0 and 1.
        deep = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
        if deep is not None and (colours := deep[..., :3]).max() < 256 and colours.any():
            return _deep(orient(colours.max(axis=2), header_of(image).orientation))
    if image.has_transparency_data:
        *rgb, alpha = cv2.split(upright(image, "RGBA"))
        if alpha.min() < 255:
            return _transparent(rgb, alpha)
    if image.mode == "P":
        return _palette(image)
    return _colour(upright(image, "RGB"), lossy)


def _count(grey: np.ndarray, low: int, high: int) -> int:
    return cv2.countNonZero(_within(grey, low, high))


def _within(grey: np.ndarray, low: int, high: int) -> np.ndarray:
    return cv2.inRange(grey, np.array([low]), np.array([high]))


def _grey(grey: np.ndarray, lossy: bool = False) -> Mask:
    if not _count(grey, 1, 254):
        return Mask(grey > 128, "0/255")
    top = int(grey.max())
    if top <= DARK and not lossy:
        return Mask(grey > 0, "0/1" if top == 1 else "class indices")
    if top <= 2:
        raise _NoRuleError("JPEG compression has mixed up its labels of 0 and 1")
    if DARK < top <= 128:
        raise _NoRuleError(f"its brightest value is {top}, neither a class index nor white")

    white, between = _count(grey, LIGHT, 255), _count(grey, DARK + 1, LIGHT - 1)
    solid = min(white, grey.size - white - between)
    if between > min(grey.size / 4, max(2 * solid, grey.size / 50)) and not _is_two_tone(grey):
        raise _NoRuleError("it is full of mid-tones, like a photo or a soft map")
    if white and _flat(grey, FRINGE + 1, LIGHT - 1) > white / 20:
        raise _NoRuleError("it has flat grey areas beside black and white, like a third class")
    if white and not lossy and not _count(grey, DARK + 1, 254) and _flat(grey, 1, 1):
        raise _NoRuleError("it has both 1 and 255, so 255 could mean the object or 'ignore'")
    return Mask(grey > 128, "0/255 with JPEG noise" if lossy else "0/255 with soft edges")


def _flat(grey: np.ndarray, low: int, high: int) -> int:
    """Pixels in the range whose surroundings have the same value, as no soft edge or noise has."""
    inside = _within(grey, low, high)
    if not cv2.countNonZero(inside):
        return 0
    spread = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
    return cv2.countNonZero(inside & _within(spread, 0, 0))


def _is_two_tone(grey: np.ndarray) -> bool:
    return not _count(grey, 1, int(grey.max()) - 1)


def _deep(pixels: np.ndarray) -> Mask:
    low, top = pixels.min(), pixels.max()
    if not 0 <= low <= top <= 65535 or 255 < top <= 128 * 257:
        raise _NoRuleError(f"its values run from {low} to {top}")
    scale = 1 / 257 if top > 255 else 255 if top <= 1 else 1
    grey = np.rint(pixels * np.float32(scale)).astype(np.uint8)
    return Mask(_grey(grey).pixels, "16 or 32 bits")


def _transparent(rgb: list[np.ndarray], alpha: np.ndarray) -> Mask:
    brightest, darkest = np.maximum.reduce(rgb), np.minimum.reduce(rgb)
    if alpha.max() == 0 and brightest.min() != brightest.max():
        raise _NoRuleError("it holds a picture but is wholly transparent")
    solid = alpha > 128
    black, white = solid & (brightest <= DARK), solid & (darkest >= LIGHT)
    if black.any() and white.any() and (black | white).sum() > 0.9 * solid.sum():
        return Mask(_grey(brightest * solid).pixels, "0/255 with a transparent margin")
    return Mask(_grey(alpha).pixels, "alpha channel")


def _palette(image: Image.Image) -> Mask:
    indices = upright(image)
    colours = np.zeros((256, 3), np.uint8)
    palette = np.reshape(image.getpalette() or [], (-1, 3))
    colours[: len(palette)] = palette
    used = np.flatnonzero(image.histogram())
    shown = colours[used]
    black = shown.max(axis=1) <= DARK
    # PNG optimisers turn grey masks into palettes in any order, so what is shown counts.
    is_grey = (shown == shown[:, :1]).all()
    if is_grey and shown.max() >= LIGHT and (black.any() or len(used) == 1):
        return Mask(_grey(colours[:, 0][indices]).pixels, "grey palette")
    if colours[0].max() > DARK and black.any():
        raise _NoRuleError(
            "its palette has black, but not at index 0, so the background is unclear"
        )
    if len(used) > DARK + 1:
        return _colour(upright(image, "RGB"), lossy=False)
    return Mask(indices != 0, "palette indices")


def _colour(rgb: np.ndarray, lossy: bool) -> Mask:
    red, green, blue = cv2.split(rgb)
    brightest = cv2.max(cv2.max(red, green), blue)
    tint = cv2.subtract(brightest, cv2.min(cv2.min(red, green), blue))
    if tint.max() <= (DARK if lossy else 0):
        return _grey(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), lossy)

    # CHAMELEON's own annotation has a blue and green background, and a black and red animal.
    scenery = (cv2.max(green, blue) > 128) & (red <= 128)
    frame = np.concatenate([scenery[0], scenery[-1], scenery[:, 0], scenery[:, -1]])
    if frame.mean() > 0.5:
        if _count(cv2.min(green, blue), DARK + 1, 255) > scenery.size / 20:
            raise _NoRuleError("its background is neither black nor pure blue and green")
        _grey(brightest, lossy=True)  # refuses a photo
        return Mask(~scenery, "blue and green background")

    if brightest.min() > DARK and (red.min() < LIGHT or _count(green, DARK + 1, LIGHT - 1)):
        raise _NoRuleError("it is in colour and has no black background")
    if not lossy and Image.fromarray(rgb).getcolors(DARK + 1):
        return Mask(brightest > (DARK if brightest.max() > DARK else 0), "colours on black")
    return Mask(_grey(brightest, lossy=True).pixels, "colours on black")
