"""Small picture files for the tests."""

import struct
import zlib
from pathlib import Path

import numpy as np
from PIL import Image

from cisnet_mmseg.io.atomic import write_atomically
from cisnet_mmseg.io.png import encode_png

SHAPE = (40, 56)


def blob(shape=SHAPE):
    """An object that no flip or turn maps onto itself, on whole JPEG blocks."""
    mask = np.zeros(shape, bool)
    mask[8:24, 8:32] = mask[24:32, 8:16] = True
    return mask


def photo(seed=0, shape=SHAPE):
    coarse = np.random.default_rng(seed).integers(0, 256, (6, 7, 3), np.uint8)
    return np.asarray(Image.fromarray(coarse).resize(shape[::-1], Image.BICUBIC))


def save(path, pixels, orientation=None, **options):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(pixels, np.ndarray):
        pixels = Image.fromarray(pixels * np.uint8(255) if pixels.dtype == bool else pixels)
    if orientation is not None:
        options["exif"] = exif = Image.Exif()
        exif[274] = orientation
    pixels.save(path, **options)
    return path


def pairs(images, masks, names, mask_name="{}.png"):
    for i, name in enumerate(names):
        save(Path(images, f"{name}.jpg"), photo(i))
        save(Path(masks, mask_name.format(name)), blob())


def claim_size(path, width, height):
    """Rewrites a PNG's header, so that decoding it would fail."""
    data = bytearray(path.read_bytes())
    data[16:24] = struct.pack(">II", width, height)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    path.write_bytes(data)
    return path


def write_png(path, *args, **kwargs):
    write_atomically(path, b"".join(encode_png(*args, **kwargs)))
