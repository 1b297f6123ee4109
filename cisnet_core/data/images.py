"""The image reader and the reader of saved maps."""

import os
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from ..errors import InputError
from .files import StrPath, opened, upright
from .levels import to_levels


def read_image(path: StrPath) -> np.ndarray:
    """A photo as it is displayed: (H, W, 3) uint8 in RGB order. Alpha is dropped."""
    with opened(path) as image:
        return _rgb(image, path)


def rgb_of(picture: StrPath | np.ndarray | Image.Image) -> np.ndarray:
    """What :func:`read_image` gives, also for a Pillow image or a grey, RGB or RGBA array."""
    if isinstance(picture, str | os.PathLike):
        return read_image(Path(picture).expanduser())
    if isinstance(picture, Image.Image):
        return _rgb(picture.copy(), "The image")
    if not isinstance(picture, np.ndarray):
        kind = type(picture).__name__
        raise InputError(f"Cannot read a {kind}. Give a path, a NumPy array or a Pillow image.")
    layout = picture.ndim == 2 or picture.shape[2:] in ((1,), (3,), (4,))
    if picture.dtype != np.uint8 or not layout or not picture.size:
        raise InputError(
            f"The array is {picture.dtype} of shape {picture.shape}. Give uint8 from 0 to 255, as "
            "(height, width, 3) in RGB order, and several images as a list."
        )
    pixels = np.atleast_3d(picture)[..., :3]
    # A copy, since the caller may fill the same buffer with the next frame.
    return np.broadcast_to(pixels, (*pixels.shape[:2], 3)).copy()


def _rgb(image: Image.Image, name: StrPath) -> np.ndarray:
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
        raise InputError(f"{path} has colour or transparency, so it is no map. Save it in grey.")
    return cv2.cvtColor(pixels, cv2.COLOR_RGBA2GRAY)


def _is_deep(image: Image.Image) -> bool:
    """Pillow's conversions clip these modes instead of scaling them."""
    return image.mode[0] in "IF"


def _eight_bits(image: Image.Image, path: StrPath) -> np.ndarray:
    pixels = upright(image)
    if not 0 <= pixels.min() <= pixels.max() <= (1 if image.mode == "F" else 65535):
        raise InputError(
            f"{path} has values from {pixels.min()} to {pixels.max()}. Save it with 8 or 16 bits."
        )
    return to_levels(pixels) if image.mode == "F" else (pixels >> 8).astype(np.uint8)
