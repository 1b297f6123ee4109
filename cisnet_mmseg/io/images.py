"""The photo reader and the reader of saved maps."""

import io
import logging
import math
from contextlib import suppress
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageCms
from PIL.TiffImagePlugin import TiffImageFile

from ..errors import ImageError
from . import StrPath
from .deep import WHITES, alpha_to_eight_bits, deep_samples, to_eight_bits
from .jpeg import load_to_the_end
from .levels import to_levels
from .pictures import count_frames, name_of, opened, upright

CLEAR = 15  # the highest alpha at which a pixel counts as transparent
BACKDROP = 128  # the grey of transparent pixels, against which both black and white show
MOST_LOST = 0.02  # the share of its pixels that a JPEG which ends too soon may lack

_log = logging.getLogger(__name__)


class Photo(NamedTuple):
    """A photo as it is displayed."""

    rgb: np.ndarray  #: (H, W, 3) uint8. Transparent pixels are grey, whatever they hid.
    alpha: np.ndarray | None = None  #: (H, W) uint8, or None if the whole photo is opaque
    profile: bytes | None = None  #: the ICC profile that says which colours ``rgb`` stands for

    @classmethod
    def from_rgba(cls, rgb: np.ndarray, alpha: np.ndarray, profile: bytes | None = None) -> "Photo":
        """Builds one from (H, W, 3) colours and (H, W) opacities, which it leaves unchanged."""
        if alpha.min() == 255:
            return cls(np.ascontiguousarray(rgb), None, profile)
        visible = alpha > CLEAR
        return cls(np.where(visible[..., None], rgb, np.uint8(BACKDROP)), alpha * visible, profile)


def read_image(source: StrPath | bytes) -> np.ndarray:
    """Reads a photo's file or bytes as displayed: (H, W, 3) uint8 in RGB order."""
    return read_photo(source).rgb


def read_photo(source: StrPath | bytes) -> Photo:
    """Reads a photo with its transparency and profile. It logs a warning if it leaves any out."""
    name = name_of(source)
    with opened(source) as file:
        image, lost = load_to_the_end(file, MOST_LOST)
        photo = to_photo(image)
        if lost:
            _log.warning("%r is cut short: the last %.1f%% of it is missing.", name, 100 * lost)
        elif image is file and (frames := count_frames(image)) > 1:
            _log.warning("%r has %d frames. Only the first is used.", name, frames)
    return photo


def read_shrunk(source: StrPath | bytes, longest: int) -> Photo:
    """Reads a photo with no side above ``longest``. A large JPEG is decoded at a reduced scale."""
    with opened(source) as file:
        scale = min(longest / max(file.size), 1)
        file.draft(None, (math.ceil(file.width * scale), math.ceil(file.height * scale)))
        rgb, _, profile = to_photo(load_to_the_end(file, MOST_LOST)[0])
    return Photo(shrink(rgb, longest), None, profile)


def shrink(pixels: np.ndarray, longest: int) -> np.ndarray:
    """Gives the pixels with no side above ``longest``."""
    if (scale := longest / max(pixels.shape[:2])) >= 1:
        return pixels
    size = [max(round(side * scale), 1) for side in pixels.shape[1::-1]]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


def to_photo(image: Image.Image) -> Photo:
    """Gives what :func:`read_photo` does, for an open image."""
    profile = image.info.get("icc_profile")
    space = profile[16:20] if isinstance(profile, bytes) else None
    if (samples := deep_samples(image)) is not None:
        if samples.ndim == 2:
            grey = to_eight_bits(samples)
            if isinstance(image, TiffImageFile) and image.tag_v2.get(262) == 0:  # 0 is white
                grey = 255 - grey
            return Photo(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB))
        pixels = np.ascontiguousarray(to_eight_bits(samples[..., :3]))
        if samples.shape[2] == 4:
            pixels = np.dstack([pixels, alpha_to_eight_bits(samples[..., 3])])
    elif profile and space == b"CMYK" and image.mode == "CMYK":
        pixels = _inks_as_srgb(upright(image), profile)
    else:
        pixels = upright(image, "RGBA" if image.has_transparency_data else "RGB")
    profile = profile if space == b"RGB " else None
    if pixels.shape[2] == 4:
        return Photo.from_rgba(pixels[..., :3], pixels[..., 3], profile)
    return Photo(pixels, None, profile)


def _inks_as_srgb(inks: np.ndarray, profile: bytes) -> np.ndarray:
    image = Image.frombytes("CMYK", inks.shape[1::-1], inks.tobytes())
    with suppress(ImageCms.PyCMSError):  # viewers, too, pass over a damaged profile
        srgb = ImageCms.createProfile("sRGB")
        return np.asarray(
            ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB")
        )
    return np.asarray(image.convert("RGB"))


def read_map(path: StrPath) -> np.ndarray:
    """Reads a saved prediction as (H, W) uint8 levels. A deep one is scaled by what it holds."""
    with opened(path) as file:
        image, _ = load_to_the_end(file)
        if (samples := deep_samples(image)) is None:
            pixels = upright(image, "L" if image.mode in ("L", "1") else "RGBA")
        elif samples.ndim == 2:
            pixels = _deep_levels(samples, path)
        else:
            opaque = np.ones(samples.shape[:2])
            alpha = alpha_to_eight_bits(samples[..., 3] if samples.shape[2] == 4 else opaque)
            pixels = np.dstack([_deep_levels(samples[..., :3], path), alpha])
        if image is file and (frames := count_frames(image)) > 1:
            raise ImageError(f"{path} has {frames} frames. Save each map in a file of its own.")
    if pixels.ndim == 2:
        return pixels
    red, green, blue, alpha = cv2.split(pixels)
    if max(cv2.absdiff(red, green).max(), cv2.absdiff(red, blue).max()) > 8 or alpha.min() < 255:
        raise ImageError(f"{path} has colour or transparency, so it is no map. Save it in grey.")
    return cv2.cvtColor(pixels, cv2.COLOR_RGBA2GRAY)


def _deep_levels(samples: np.ndarray, path: StrPath) -> np.ndarray:
    low, top = samples.min(), samples.max()
    is_float = samples.dtype.kind == "f"
    if is_float and 0 <= low <= top <= 1:
        return to_levels(samples)
    if not 0 <= low <= top <= WHITES[-1] or (is_float and (samples % 1).any()):
        raise ImageError(
            f"{path} has values from {low} to {top}. Save probabilities from 0 to 1 (apply the "
            "sigmoid to logits), or whole numbers of up to 16 bits."
        )
    white = next(white for white in WHITES[1:] if top <= white)
    return (samples // ((white + 1) // 256)).astype(np.uint8)
