"""Decides whether two thumbnails show the same scene."""

from typing import NamedTuple

import cv2
import numpy as np

SIDE, SHIFT = 48, 6  # a thumbnail's side, and how far a scene may move in it
#: The correlation of two thumbnails' textures from which they may show one scene. Unrelated photos
#: of BSDS500 and Kvasir-SEG stay below 0.3, and neighbouring frames of DAVIS above 0.5.
ALIKE = 0.4
STILL, CLEARLY_ALIKE, SAME = 0.55, 0.62, 0.85
CROPS = (0.93, 0.86)  # the shares of a side that a cropped copy is tried at


class Thumbnail(NamedTuple):
    """An image at (SIDE, SIDE)."""

    grey: np.ndarray  #: uint8
    texture: np.ndarray  #: int8

    @classmethod
    def of(cls, grey: np.ndarray) -> "Thumbnail":
        """Shrinks an (H, W) uint8 image."""
        small = cv2.resize(grey, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
        return cls(small, (32 * texture(small, 1.5)).clip(-127, 127).astype(np.int8))


def texture(grey: np.ndarray, sigma: float) -> np.ndarray:
    """Gives the detail at even contrast, so that a frame or horizon counts as little as grass."""
    pixels = grey.astype(np.float32)
    detail = pixels - cv2.GaussianBlur(pixels, (0, 0), sigma)
    return detail / (np.sqrt(cv2.GaussianBlur(detail * detail, (0, 0), sigma)) + 1)


def same_scene(a: Thumbnail, b: Thumbnail, try_crops: bool = False) -> bool:
    """Says whether one is the other, moved a little, mirrored, lit anew or changed in a part."""
    # From a fixed camera, an animal may fill the middle while the rest stays as it was.
    x, y = a.texture.astype(np.float32), b.texture.astype(np.float32)
    still = np.vdot(x, y) / max(np.sqrt(np.vdot(x, x) * np.vdot(y, y)), 1)
    if still > STILL and still > _by_chance(a, b):
        return True
    trials = [(a, b, 1.0), (a, Thumbnail(b.grey[:, ::-1], b.texture[:, ::-1]), 1.0)]
    if try_crops:
        trials += [(*order, share) for share in CROPS for order in ((a, b), (b, a))]
    return any(_fits(*trial) for trial in trials)


def _fits(whole: Thumbnail, part: Thumbnail, share: float) -> bool:
    middle = _middle(part.texture, share)
    scores = cv2.matchTemplate(whole.texture.astype(np.float32), middle, cv2.TM_CCORR_NORMED)
    _, best, _, (x, y) = cv2.minMaxLoc(scores)
    if best < ALIKE:
        return False
    if np.mean(np.abs(middle) > 4) < 0.4:  # any two like shapes on a plain ground fit somewhere
        return share == 1 and scores[SHIFT, SHIFT] > CLEARLY_ALIKE
    if best < _by_chance(whole, part):
        return False
    window = whole.grey[y : y + len(middle), x : x + len(middle)].astype(np.float32)
    light = cv2.matchTemplate(window, _middle(part.grey, share), cv2.TM_CCOEFF_NORMED)
    return best > CLEARLY_ALIKE or light.item() > 0.6


def _by_chance(a: Thumbnail, b: Thumbnail) -> float:
    """The most that such textures correlate by chance, which is much if they are smooth."""
    p, q = (np.abs(np.fft.fft2(thumbnail.texture)) ** 2 for thumbnail in (a, b))
    return min(8 * float(np.sqrt((p * q).sum() / (p.sum() * q.sum()))), SAME)


def _middle(pixels: np.ndarray, share: float) -> np.ndarray:
    middle = pixels[SHIFT:-SHIFT, SHIFT:-SHIFT].astype(np.float32)
    return middle if share == 1 else cv2.resize(middle, None, fx=share, fy=share)
