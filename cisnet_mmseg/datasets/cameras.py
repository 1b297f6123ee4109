"""What poor cameras do to a photo. Each function takes and gives (H, W, 3) uint8 pixels."""

import cv2
import numpy as np


def from_afar(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Leaves as few pixels as a zoomed look at a distant object has."""
    side = round(np.exp(rng.uniform(np.log(48), np.log(160))))
    small = cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA)
    _, jpeg = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(50, 95))])
    small = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))
    return cv2.resize(small, image.shape[1::-1], interpolation=cv2.INTER_CUBIC)


def at_night(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Makes it grey and grainy, and lit by a flash that fades towards the edges."""
    grey = (image @ rng.dirichlet([1, 2, 3]) / 255) ** rng.uniform(0.7, 1.5)
    y, x = (np.linspace(0, 1, n) - rng.uniform(0.3, 0.8) for n in grey.shape)
    grey *= rng.uniform(0.7, 1.7) * np.exp(-rng.uniform(0, 4) * (x**2 + y[:, None] ** 2))
    grey += rng.normal(0, rng.uniform(0, 0.035), grey.shape)
    grey = cv2.GaussianBlur(grey, (0, 0), rng.uniform(0.3, 1.0))
    return np.dstack([(255 * grey.clip(0, 1)).astype(np.uint8)] * 3)


def blinded(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Leaves only a blur or one colour, as fog, the sun or a covered lens does."""
    side = int(rng.choice([1, 1, 2, 4, 8]))
    small = cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA)
    small = cv2.convertScaleAbs(small, alpha=np.exp(rng.uniform(-3, 2.5)))
    return cv2.resize(small, image.shape[1::-1], interpolation=cv2.INTER_CUBIC)
