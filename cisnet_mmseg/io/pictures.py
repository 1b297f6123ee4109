"""Opens picture files: what their headers say, and their stored pixels."""

import io
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageSequence, UnidentifiedImageError, features
from PIL.MpoImagePlugin import MpoImageFile
from PIL.TiffImagePlugin import TiffImageFile

from ..errors import ImageError, InputError, StorageError, storage_faults
from ..process import MAX_PIXELS
from . import StrPath
from .orientation import orient
from .tiff import TIFF_STARTS, BandedTiff, loses_samples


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
        io.BytesIO(source) if isinstance(source, bytes) else _open_file(Path(source)) as file,
    ):
        image = _open(file, name)
        if image.width * image.height > MAX_PIXELS:
            raise ImageError(_too_large(name, MAX_PIXELS))
        yield image


def _open_file(path: Path) -> IO[bytes]:
    if not stat.S_ISREG(path.stat().st_mode):  # a pipe would wait for a writer for ever
        raise OSError("it is a folder, a pipe or a device")
    return path.open("rb")


def _open(file: IO[bytes], name: str) -> Image.Image:
    try:
        image = Image.open(file)
        return BandedTiff(file, name) if loses_samples(image) else image
    except UnidentifiedImageError:
        file.seek(0)
        start = file.read(12)
        file.seek(0)
    if start[:4] in TIFF_STARTS:
        return BandedTiff(file, name)
    if start[4:11] == b"ftypavi" and not features.check("avif"):
        raise ImageError(f"{name} is AVIF, which this Pillow lacks. Install Pillow's own wheel.")
    if start[4:8] == b"ftyp":
        # Registering the plugin would change what the host program's Pillow opens.
        from pi_heif import HeifImageFile

        return HeifImageFile(file)
    raise OSError("it is not a picture in a known format")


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
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        cause = str(error).strip()
        raise ImageError(f"Cannot read {name}: {cause}. Replace the file.") from error
    except (IndexError, TypeError) as error:  # how Pillow fails on some broken EXIF and TIFF tags
        raise ImageError(f"Cannot read {name}: its header is damaged. Replace the file.") from error


def _too_large(name: str, limit: int) -> str:
    other = "" if limit == MAX_PIXELS else ", or raise the limit with cisnet_mmseg.tune_process()"
    return f"{name} is past the limit of {limit // 10**6} megapixels. Shrink it{other}."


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


def count_frames(image: Image.Image) -> int:
    """Counts a file's frames or pages, without its previews. Call it after reading the pixels."""
    if isinstance(image, MpoImageFile) and image.mpinfo:
        # Cameras keep previews and gain maps in the same way as the views of a stereo photo.
        first, *others = image.mpinfo[0xB002]
        views = [entry for entry in others if "Thumbnail" not in entry["Attribute"]["MPType"]]
        return 1 + sum(entry["Size"] > first["Size"] / 2 for entry in views)
    if isinstance(image, TiffImageFile) and image.is_animated:
        pages, overview_or_mask = 0, 0b101
        with suppress(OSError, SyntaxError, TypeError, ValueError):  # a last link to nowhere
            for _ in ImageSequence.Iterator(image):
                pages += not image.tag_v2.get(254, 0) & overview_or_mask
        return pages
    return getattr(image, "n_frames", 1)


def upright(image: Image.Image, mode: str | None = None) -> np.ndarray:
    """The pixels as they are displayed, in Pillow's ``mode`` if one is given."""
    orientation = 1 if image.format == "TIFF" else header_of(image).orientation
    return orient(
        np.asarray(image if mode in (None, image.mode) else image.convert(mode)), orientation
    )
