"""The forms in which a program can hand over an image."""

import io
import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from PIL import Image, ImageFile

from ..errors import ImageError
from ..io import StrPath
from ..io.images import Photo, read_photo, to_photo
from ..io.pictures import decoding, name_of, opened
from ..io.video import VIDEO_SUFFIXES

Picture = StrPath | bytes | bytearray | memoryview | IO[bytes] | np.ndarray | Image.Image


def is_several(given: Any) -> bool:
    """Whether it is a collection of images, and not one image."""
    if isinstance(given, np.ndarray):
        return given.ndim == 4
    if hasattr(given, "shape"):  # another library's array, which `take` refuses as a whole
        return False
    is_one = isinstance(given, str | bytes | bytearray | Frame) or hasattr(given, "read")
    return isinstance(given, Iterable) and not is_one


class Frame(NamedTuple):
    """An image that its giver can no longer change. Any thread may decode it."""

    decode: Callable[[], Photo]
    pixels: int  #: how many it will have

    @classmethod
    def of_pixels(cls, rgb: np.ndarray) -> "Frame":
        """Wraps an (H, W, 3) uint8 RGB array that nobody else will write to."""
        return cls.of_photo(Photo(rgb))

    @classmethod
    def of_photo(cls, photo: Photo) -> "Frame":
        """Wraps a decoded photo."""
        return cls(lambda: photo, photo.rgb.size // 3)

    @classmethod
    def of_file(cls, source: Path | bytes) -> "Frame":
        """Reads only the header."""
        with opened(source) as image:
            return cls(partial(read_photo, source), image.width * image.height)


def take(picture: "Picture | Frame") -> Frame:
    """Copies at once whatever the caller could change, and leaves the decoding for later."""
    if isinstance(picture, Frame):
        return picture
    if isinstance(picture, str | os.PathLike):
        return Frame.of_file(_photo_path(picture))
    if isinstance(picture, bytes | bytearray | memoryview):
        return Frame.of_file(bytes(picture))
    if isinstance(picture, np.ndarray):
        return Frame.of_photo(_from_array(picture))
    if isinstance(picture, Image.Image):
        return Frame.of_photo(_from_pillow(picture))
    if hasattr(picture, "read"):
        return Frame.of_file(_from_file(picture))
    raise ImageError(
        f"Cannot read a {type(picture).__name__}. Give a path, a file's bytes, an open file, "
        "a NumPy array or a Pillow image."
    )


def _photo_path(name: StrPath) -> Path:
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (pathlib's fails on "~photo.jpg")
    if os.path.isdir(path):  # noqa: PTH112 (pathlib's fails on a name that is too long)
        raise ImageError(f"{name} is a folder. Give a list of its files, or use `cisnet predict`.")
    if path.suffix.lower() in VIDEO_SUFFIXES:
        raise ImageError(f"{name} is a video. Give its frames, or use `cisnet predict`.")
    return path


def _from_file(file: IO[bytes]) -> bytes:
    if not isinstance(file, io.TextIOBase):
        with decoding(name_of(file)):
            content = file.read()
        if content == b"":
            raise ImageError("The open file has no bytes left to read. Call its seek(0) first.")
        if isinstance(content, bytes):
            return content
    raise ImageError("The open file gives no bytes. Give one that was opened with mode 'rb'.")


def _from_array(array: np.ndarray) -> Photo:
    layout = array.ndim == 2 or array.shape[2:] in ((1,), (3,), (4,))
    if array.dtype != np.uint8 or not layout or not array.size:
        raise ImageError(
            f"The array is {array.dtype} of shape {array.shape}. Give uint8 from 0 to 255, as "
            "(height, width, 3) in RGB order, or several as (N, height, width, 3)."
        )
    pixels = np.atleast_3d(array)[..., :3]
    rgb = np.broadcast_to(pixels, (*pixels.shape[:2], 3)).copy()
    return Photo.from_rgba(rgb, array[..., 3]) if array.shape[2:] == (4,) else Photo(rgb)


def _from_pillow(image: Image.Image) -> Photo:
    name = name_of(getattr(image, "filename", None) or image)
    if not image.width * image.height:
        raise ImageError("The image has no pixels. Give one of at least 1 x 1.")
    with decoding(name):
        try:
            copy = image.copy()
        except (AssertionError, AttributeError):
            raise ImageError("The image's file was closed. Call its load() before that.") from None
        # Only an image straight from a file is known to hold the pixels that its EXIF tag is about.
        if not isinstance(image, ImageFile.ImageFile):
            copy.info.pop("exif", None)
        return to_photo(copy)
