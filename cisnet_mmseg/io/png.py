"""Encodes PNG files."""

import struct
import zlib

import cv2
import numpy as np

HEADER = 33  # the bytes of a PNG's signature and first chunk


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


SIGNATURE = _chunk(b"tEXt", b"Software\0cisnet-mmseg")


def encode_png(
    pixels: np.ndarray, signed: bool = False, profile: bytes | None = None, **texts: str
) -> list[bytes | memoryview]:
    """The parts of a file of grey, BGR or BGRA pixels, with the ICC ``profile`` of their colours.

    A ``signed`` file says that it is our output. ``texts`` are stored in it by their keys.
    """
    png = cv2.imencode(".png", pixels)[1].ravel().data
    chunks = SIGNATURE if signed else b""
    for key, text in texts.items():
        chunks += _chunk(b"tEXt", f"{key}\0{text}".encode("latin-1"))
    if profile:
        chunks += _chunk(b"iCCP", b"ICC profile\0\0" + zlib.compress(profile))
    return [png[:HEADER], chunks, png[HEADER:]]
