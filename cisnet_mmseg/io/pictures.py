"""Opens picture files: what their headers say, and their stored pixels."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import tifffile
from PIL import ExifTags, Image, ImageFile, UnidentifiedImageError

from ..errors import ImageError, InputError, StorageError, storage_faults
from ..process import MAX_PIXELS
from . import StrPath
from .orientation import orient

_TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


class Header(NamedTuple):
    """The (height, width) at which a picture is displayed, and its EXIF orientation, 1 to 8."""

    shape: tuple[int, int]
    orientation: int


@contextmanager
def opened(source: StrPath | bytes) -> Iterator[Image.Image]:
    """Opens a picture's file or its bytes without decoding it. Any failure inside names it."""
    name = name_of(source)
    with (
        decoding(name),
        io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb") as file,
    ):
        try:
            image: Image.Image = Image.open(file)
        except UnidentifiedImageError:
            file.seek(0)
            if file.read(4) not in _TIFF_STARTS:
                raise OSError("it is not a picture in a known format") from None
            image = _MislabelledTiff(file)
        if image.width * image.height > MAX_PIXELS:
            raise ImageError(_too_large(name, MAX_PIXELS))
        yield image


def name_of(source: object) -> str:
    """What messages call a picture."""
    return str(source) if isinstance(source, str | os.PathLike) else "the given image"


@contextmanager
def decoding(name: str) -> Iterator[None]:
    """Turns a decoder's failure inside it into an :class:`ImageError` that names the picture."""
    try:
        with storage_faults(name):
            yield
    except (InputError, StorageError):
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        # Pillow warns past its setting, and refuses past twice that.
        limit = (Image.MAX_IMAGE_PIXELS or 0) * (1 if isinstance(error, Warning) else 2)
        raise ImageError(_too_large(name, min(limit, MAX_PIXELS))) from None
    except FileNotFoundError:
        raise ImageError(f"There is no file {name}. Check the path.") from None
    except (OSError, ValueError, SyntaxError, EOFError, tifffile.TiffFileError) as error:
        raise ImageError(f"Cannot read {name}: {error}. Replace the file.") from error
    except (IndexError, TypeError) as error:  # how Pillow fails on some broken EXIF and TIFF tags
        raise ImageError(f"Cannot read {name}: its header is damaged. Replace the file.") from error


def _too_large(name: str, limit: int) -> str:
    other = "" if limit == MAX_PIXELS else ", or raise the limit with cisnet_mmseg.tune_process()"
    return f"{name} is past the limit of {limit // 10**6} megapixels. Shrink it{other}."


class _MislabelledTiff(ImageFile.ImageFile):
    """CVC-ClinicDB's frames, which hold three samples a pixel but are tagged as grey."""

    format = "TIFF"

    def _open(self) -> None:
        assert self.fp is not None
        self.fp.seek(0)
        self._page = page = tifffile.TiffFile(self.fp).pages.first
        if page.axes != "YXS" or page.shape[2] != 3 or page.dtype != np.uint8:
            raise OSError(f"a TIFF of {page.shape} {page.dtype} values is no picture")
        self._mode, self._size = "RGB", (page.imagewidth, page.imagelength)

    def load(self) -> "Image.core.PixelAccess | None":
        self.im = Image.fromarray(self._page.asarray()).im
        return Image.Image.load(self)


def header_of(image: Image.Image) -> Header:
    """Reads no pixels."""
    orientation = 1
    # Asked for EXIF that is not in its header, a PNG would be decoded to look for it.
    if "exif" in image.info or hasattr(image, "tag_v2"):
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    if orientation not in range(1, 9):
        orientation = 1
    swap = orientation > 4 and image.format != "TIFF"  # Pillow turns TIFFs itself
    return Header((image.width, image.height) if swap else (image.height, image.width), orientation)


def read_header(path: StrPath) -> Header:
    """The header of a picture file."""
    with opened(path) as image:
        return header_of(image)


def upright(image: Image.Image, mode: str | None = None) -> np.ndarray:
    """The pixels as they are displayed, in Pillow's ``mode`` if one is given."""
    orientation = 1 if image.format == "TIFF" else header_of(image).orientation
    return orient(
        np.asarray(image if mode in (None, image.mode) else image.convert(mode)), orientation
    )
