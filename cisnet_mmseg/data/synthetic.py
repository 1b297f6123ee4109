"""Generated camouflage: an object has its background's colours, but its grain runs another way."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from ..io.atomic import write_atomically
from ..io.png import encode_png


def scene(rng: np.random.Generator, height: int, width: int) -> tuple[np.ndarray, np.ndarray]:
    """An (H, W, 3) uint8 image and its (H, W) boolean mask."""
    mask = _blob(rng, height, width)
    angle, wavelength = rng.uniform(0, np.pi), rng.uniform(7, 11)
    background = _grain(rng, height, width, angle, wavelength)
    coat = _grain(rng, height, width, angle + rng.uniform(0.9, 2.2), wavelength * 0.6)
    blend = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 0.8)
    tone = 0.5 + 0.2 * (blend * coat + (1 - blend) * background)
    dark, light = rng.uniform(10, 90, 3), rng.uniform(130, 220, 3)
    image = dark + tone[..., None] * (light - dark) + rng.normal(0, 4, (height, width, 3))
    return image.clip(0, 255).astype(np.uint8), mask


def scene_files(
    folder: Path, count: int, seed: int, shape: tuple[int, int] = (96, 96)
) -> Iterator[tuple[Path, bytes]]:
    """Yields the path and the contents of each file of ``count`` pairs below ``folder``."""
    rng = np.random.default_rng(seed)
    for i in range(count):
        image, mask = scene(rng, *shape)
        yield folder / "images" / f"{i:04}.png", b"".join(encode_png(image))
        yield folder / "masks" / f"{i:04}.png", b"".join(encode_png(mask * np.uint8(255)))


def write_scenes(folder: Path, count: int, seed: int, shape: tuple[int, int] = (96, 96)) -> None:
    """Writes ``count`` pairs to ``folder/images`` and ``folder/masks``."""
    for path, content in scene_files(folder, count, seed, shape):
        write_atomically(path, content)


def _blob(rng: np.random.Generator, height: int, width: int) -> np.ndarray:
    y, x = np.mgrid[:height, :width]
    y, x = y / height - rng.uniform(0.3, 0.7), x / width - rng.uniform(0.3, 0.7)
    direction = np.arctan2(y, x)
    bumps = sum(
        rng.uniform(0, 0.5 / k) * np.cos(k * direction + rng.uniform(0, 7)) for k in (2, 3, 5)
    )
    return np.hypot(y, x) < rng.uniform(0.15, 0.3) * (1 + bumps)


def _grain(
    rng: np.random.Generator, height: int, width: int, angle: float, wavelength: float
) -> np.ndarray:
    """Noise of unit variance around one direction and wavelength."""
    fy, fx = np.fft.fftfreq(height)[:, None] * wavelength, np.fft.fftfreq(width) * wavelength
    band = np.exp(-((fx - np.cos(angle)) ** 2 + (fy - np.sin(angle)) ** 2) / 0.25)
    noise = np.fft.ifft2(np.fft.fft2(rng.normal(size=(height, width))) * band).real
    return noise / noise.std()
