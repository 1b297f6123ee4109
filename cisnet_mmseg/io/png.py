"""Writes PNG files, and knows those that a model wrote."""

import struct
import zlib
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

from .atomic import write_atomically

_HEADER = 33  # the bytes of a PNG's signature and first chunk
_TEXT = b"tEXtSoftware\0cisnet-mmseg"
_SIGNATURE = struct.pack(">I", len(_TEXT) - 4) + _TEXT + struct.pack(">I", zlib.crc32(_TEXT))


def write_png(path: Path, pixels: np.ndarray, signed: bool = False) -> None:
    """Writes grey, BGR or BGRA pixels. A ``signed`` file says that it is a model's output."""
    png = cv2.imencode(".png", pixels)[1].tobytes()
    write_atomically(path, png[:_HEADER] + _SIGNATURE + png[_HEADER:] if signed else png)


def is_signed(path: Path) -> bool:
    """Whether :func:`write_png` signed it. Editors that save it anew drop or move the chunk."""
    with suppress(OSError):
        if path.suffix == ".png" and path.is_file():
            with path.open("rb") as file:
                return file.read(_HEADER + len(_SIGNATURE))[_HEADER:] == _SIGNATURE
    return False
