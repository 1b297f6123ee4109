"""Decodes a mask file into the values that it holds, without deciding what they mean."""

from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from ..errors import InputError
from . import StrPath
from .deep import alpha_to_eight_bits, deep_samples
from .jpeg import load_to_the_end
from .pictures import count_frames, opened, upright

DARK = 31  # the brightest noise on black
LIGHT = 255 - DARK
_LOSSY = ("JPEG", "MPO", "AVIF", "HEIF")


class MaskFile(NamedTuple):
    """A mask's values as displayed."""

    path: str
    #: (H, W) whole numbers: greys, palette indices, opacities, or each colour's brightest channel
    plane: np.ndarray
    #: What ``plane`` holds: "numbers", "indices", "colours", "alpha" or "bits"
    form: str = "numbers"
    colours: np.ndarray | None = None  #: (H, W, 3); for indices, the (256, 3) palette
    lossy: bool = False


def decode_mask(path: StrPath) -> MaskFile:
    """Reads a mask's file. Raises :class:`InputError` for a model's map or several frames."""
    with opened(path) as file:
        image, _ = load_to_the_end(file)
        mask = _decode(image, str(path))
        is_ours = str(image.info.get("Software")).startswith("cisnet-mmseg")
        if image is file and (frames := count_frames(image)) > 1:
            raise InputError(f"{path} has {frames} frames. Save each mask in a file of its own.")
    if is_ours and not mask.path.endswith(".mask.png") and count_within(mask.plane, 1, 254):
        raise InputError(
            f"{path} is a model's probability map or picture, not a label. `cisnet predict "
            "--masks` writes <stem>.mask.png, which you can correct and train on."
        )
    return mask


def count_within(plane: np.ndarray, low: float, high: float) -> int:
    """Counts the pixels of an (H, W) array from ``low`` to ``high``."""
    if plane.dtype != np.uint8:
        return int(np.count_nonzero((plane >= low) & (plane <= high)))
    return cv2.countNonZero(cv2.inRange(plane, np.array([low]), np.array([high])))


def _decode(image: Image.Image, path: str) -> MaskFile:
    lossy = image.format in _LOSSY
    if image.mode == "1":
        return MaskFile(path, upright(image, "L"), "bits")
    if image.mode == "L":
        return MaskFile(path, upright(image), lossy=lossy)
    if (samples := deep_samples(image)) is not None:
        return _deep(samples, path)
    if image.mode == "P" and (indexed := _indexed(image, path)):
        return indexed
    return _shown(upright(image, "RGBA" if image.has_transparency_data else "RGB"), path, lossy)


def _deep(samples: np.ndarray, path: str) -> MaskFile:
    if samples.ndim == 3:
        rgb, alpha = samples[..., :3], samples[..., 3:]
        if (rgb != rgb[..., :1]).any() or (alpha.size and alpha.min() < alpha.max()):
            parts = [alpha_to_eight_bits(part) for part in (rgb, alpha) if part.size]
            return _shown(np.dstack(parts), path, lossy=False)
        samples = rgb[..., 0]
    if samples.dtype.kind == "f" and not (samples % 1 == 0).all():
        low, top = samples.min(), samples.max()
        if not 0 <= low <= top <= 255:
            raise InputError(f"{path} has values from {low} to {top}. Save it as 0 and 255.")
        samples = np.rint(samples * (255 if top <= 1 else 1))
    if 0 <= samples.min() <= samples.max() <= 255:
        return MaskFile(path, samples.astype(np.uint8))
    return MaskFile(path, samples.astype(np.int64) if samples.dtype.kind == "f" else samples)


def _indexed(image: Image.Image, path: str) -> MaskFile | None:
    """None for a palette that only stores a picture, in any order, as PNG optimisers write."""
    image.apply_transparency()
    entries = np.reshape(image.getpalette("RGBA") or [], (-1, 4))[:256]
    palette = np.full((256, 4), (0, 0, 0, 255), np.uint8)
    palette[: len(entries)] = entries
    used = np.flatnonzero(image.histogram())
    shown, classes = palette[used, :3], palette[used[(used > 0) & (used < 255)]]
    is_grey = (shown == shown[:, :1]).all()
    is_black_and_white = (
        is_grey and shown.max() >= LIGHT and (shown.min() <= DARK or len(used) == 1)
    )
    has_black_class = (
        palette[0, :3].any() and palette[0, 3] and not classes[:, :3].any(axis=1).all()
    )
    if is_black_and_white or has_black_class or not classes[:, 3].all():
        return None
    return MaskFile(path, upright(image), "indices", palette[:, :3])


def _shown(pixels: np.ndarray, path: str, lossy: bool) -> MaskFile:
    red, green, blue, *rest = cv2.split(pixels)
    rgb = pixels[..., :3]
    brightest, darkest = cv2.max(cv2.max(red, green), blue), cv2.min(cv2.min(red, green), blue)
    if rest and (alpha := rest[0]).min() <= alpha.max() / 2:
        if not alpha.any() and brightest.min() != brightest.max():
            raise InputError(f"{path} holds a picture but is wholly transparent. Remove its alpha.")
        solid = alpha > alpha.max() / 2
        black, white = solid & (brightest == 0), solid & (darkest >= LIGHT)
        rgb, brightest, darkest = rgb * solid[..., None], brightest * solid, darkest * solid
        # Unless the opaque part is itself a mask on black, with a transparent margin.
        mostly = black.sum() > solid.sum() / 2 or (black | white).sum() > 0.9 * solid.sum()
        if not (mostly and black.any() and brightest.max() > DARK):
            return MaskFile(path, alpha, "alpha", rgb)
    if cv2.subtract(brightest, darkest).max() > (DARK if lossy else 0):
        return MaskFile(path, brightest, "colours", rgb, lossy)
    return MaskFile(
        path, cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) if lossy else brightest, lossy=lossy
    )
