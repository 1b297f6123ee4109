"""Makes a scene with small objects in it, by blending pieces of photos into a background."""

import cv2
import numpy as np

from ..inference.boxes import Box
from ..io.masks import resize_mask


def blend_in(
    scene: tuple[np.ndarray, np.ndarray],
    piece: tuple[np.ndarray, np.ndarray],
    side: float,
    rng: np.random.Generator,
) -> None:
    """Blends a piece into a scene at a random place. Each is an image with its mask.

    The piece is scaled to about ``side`` pixels a side. It fades out around its objects and moves
    towards the scene's colour, so no outline or seam gives an object away.
    """
    canvas, labels = scene
    scale = min(side / np.sqrt(piece[1].size), *np.divide(labels.shape, piece[1].shape))
    height, width = (max(int(n * scale), 1) for n in piece[1].shape)
    image = cv2.resize(piece[0], (width, height), interpolation=cv2.INTER_AREA).astype(np.float32)
    mask = resize_mask(piece[1], (height, width))
    top, left = rng.integers(0, np.subtract(labels.shape, mask.shape) + 1)
    place = Box.of_rect((left, top, width, height)).pixels

    y, x = (np.abs(np.linspace(-1, 1, n)) ** 3 for n in mask.shape)
    fade = (1 - np.cbrt(x + y[:, None])) / rng.uniform(0.1, 0.5)
    distance = cv2.distanceTransform((mask == 0).view(np.uint8), cv2.DIST_L2, 3)
    alpha = np.maximum(fade, 1.2 - distance.clip(max=side) / (0.08 * side)).clip(0, 1)
    image += rng.uniform(0.3, 1) * (canvas[place].mean(axis=(0, 1)) - image.mean(axis=(0, 1)))
    canvas[place] = canvas[place] + alpha[..., None] * (image.clip(0, 255) - canvas[place])
    labels[place] = np.where(alpha > 0.5, mask, labels[place])
