"""Knows the pictures that a model wrote, so that a later run does not take them for photos."""

import io
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from .png import HEADER, SIGNATURE

_COMMENT = b"\xff\xfe\x00\x0ecisnet-mmseg"
_JFIF = 20  # the bytes of a JPEG's start marker and first segment


def encode_jpeg(rgb: np.ndarray, quality: int, profile: bytes | None = None) -> list[bytes]:
    """Gives the parts of a JPEG file whose comment says that it is a model's output."""
    out = io.BytesIO()
    Image.fromarray(rgb).save(out, "JPEG", quality=quality, icc_profile=profile)
    return [out.getvalue()[:_JFIF], _COMMENT, out.getvalue()[_JFIF:]]


def is_signed(path: Path) -> bool:
    """Whether one of our encoders signed it. Editors that save it anew drop or move the mark."""
    start, mark = {".png": (HEADER, SIGNATURE), ".jpg": (_JFIF, _COMMENT)}.get(
        path.suffix, (0, b"")
    )
    with suppress(OSError):
        if mark and path.is_file():
            with path.open("rb") as file:
                return file.read(start + len(mark))[start:] == mark
    return False
