"""Reads samples of more than 8 bits, and brings a photo's to 8."""

import cv2
import numpy as np
from PIL import Image
from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile
from PIL.PngImagePlugin import PngImageFile

from .orientation import orient
from .pictures import header_of, upright
from .tiff import BandedTiff

#: White in the ranges that files use: 0 to 1, and 8, 10, 12, 14 and 16 bits.
WHITES = (1, 255, 1023, 4095, 16383, 65535)
STRAY = 0.1  # the percent of samples at either end that may be dead or hot pixels


def deep_samples(image: Image.Image) -> np.ndarray | None:
    """Reads the displayed samples that Pillow's conversions would clip or cut; else gives None.

    They are (H, W), (H, W, 3) or (H, W, 4), in RGBA order and in the file's own type.
    """
    if isinstance(image, BandedTiff):
        return orient(image.samples(), header_of(image).orientation)
    if image.mode[0] in "IF":
        return upright(image)
    if isinstance(image, PngImageFile | Jpeg2KImageFile) and (content := _if_deep(image)):
        image.load()  # Pillow names what is wrong with a damaged file, where OpenCV would print it
        bgra = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED)
        if bgra is not None and bgra.shape[2:] in ((3,), (4,)):
            return orient(bgra[..., [2, 1, 0, 3][: bgra.shape[2]]], header_of(image).orientation)
    return None


def _if_deep(image: PngImageFile | Jpeg2KImageFile) -> bytes | None:
    """The file's bytes, if it has colours of more than 8 bits."""
    if image.fp is None or (image.format == "PNG" and ";16" not in str(image.tile)):
        return None
    image.fp.seek(0)
    content = image.fp.read()
    if image.format == "PNG":
        return content
    depth = content.find(b"\xff\x4f\xff\x51") + 42  # in the codestream's header: the bits, less 1
    return content if content[depth] & 0x7F >= 8 else None


def to_eight_bits(samples: np.ndarray) -> np.ndarray:
    """Scales (H, W) or (H, W, 3) samples to uint8 by the smallest usual range that holds them.

    Samples that fill under a quarter of that range, as a thermal camera's do, or that fit no such
    range are stretched from their lowest to their highest.
    """
    if samples.dtype == np.uint8:
        return samples
    step = max(1, round((samples.size / 10**6) ** 0.5))
    some = samples[::step, ::step].ravel()
    some = some[np.isfinite(some)].astype(float)
    if samples.dtype.kind != "u":
        some = some[some > -9999]  # GIS tools mark missing data with this or a lower number
    low, high = np.percentile(some, [STRAY, 100 - STRAY]) if some.size else (0, 0)
    white = next((white for white in WHITES if high <= white), 0)
    if samples.dtype == np.uint16 and not (some % 257).any():  # 8 bits that were widened
        low, high = 0, 65535
    elif low == high or (white and low >= 0 and high - low >= white / 4):
        low, high = 0, white or high
    with np.errstate(over="ignore", invalid="ignore"):
        levels = (samples.astype(np.float32) - np.float32(low)) * np.float32(255 / (high - low))
    return np.rint(np.nan_to_num(levels, copy=False).clip(0, 255)).astype(np.uint8)


def alpha_to_eight_bits(alpha: np.ndarray) -> np.ndarray:
    """Scales (H, W) opacities to uint8."""
    white = next((white for white in WHITES if alpha.max() <= white), alpha.max())
    return np.rint(np.nan_to_num(alpha * np.float32(255 / white)).clip(0, 255)).astype(np.uint8)
