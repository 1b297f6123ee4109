"""The image reader and the reader of saved maps."""

import cv2
import numpy as np
from PIL import Image

from ..errors import ImageError
from . import StrPath
from .levels import to_levels
from .pictures import name_of, opened, upright


def read_image(source: StrPath | bytes) -> np.ndarray:
    """A photo's file or bytes as displayed: (H, W, 3) uint8 in RGB order. Alpha is dropped."""
    with opened(source) as image:
        return to_rgb(image, name_of(source))


def to_rgb(image: Image.Image, name: StrPath) -> np.ndarray:
    """What :func:`read_image` gives, for an open image. It may change the image's ``info``."""
    if _is_deep(image):
        return cv2.cvtColor(_eight_bits(image, name), cv2.COLOR_GRAY2RGB)
    image.info.pop("transparency", None)
    return upright(image, "RGB")


def read_map(path: StrPath) -> np.ndarray:
    """A saved prediction as (H, W) uint8 levels."""
    with opened(path) as image:
        if _is_deep(image):
            return _eight_bits(image, path)
        if image.mode in ("L", "1"):
            return upright(image, "L")
        pixels = upright(image, "RGBA")
    red, green, blue, alpha = cv2.split(pixels)
    if max(cv2.absdiff(red, green).max(), cv2.absdiff(red, blue).max()) > 8 or alpha.min() < 255:
        raise ImageError(f"{path} has colour or transparency, so it is no map. Save it in grey.")
    return cv2.cvtColor(pixels, cv2.COLOR_RGBA2GRAY)


def _is_deep(image: Image.Image) -> bool:
    """Pillow's conversions clip these modes instead of scaling them."""
    return image.mode[0] in "IF"


def _eight_bits(image: Image.Image, path: StrPath) -> np.ndarray:
    pixels = upright(image)
    if not 0 <= pixels.min() <= pixels.max() <= (1 if image.mode == "F" else 65535):
        raise ImageError(
            f"{path} has values from {pixels.min()} to {pixels.max()}. Save it with 8 or 16 bits."
        )
    return to_levels(pixels) if image.mode == "F" else (pixels >> 8).astype(np.uint8)
