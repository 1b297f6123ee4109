"""Picture files: which there are, what their headers say, and their stored pixels."""

import logging
import os
import struct
import unicodedata
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import tifffile
from PIL import ExifTags, Image, ImageFile, UnidentifiedImageError

from ..errors import InputError, listing

StrPath = str | os.PathLike[str]

MAX_PIXELS = 250_000_000
PARTIAL = ".partial-"  # how the name of a file that is still being written starts
SUFFIXES = frozenset({".bmp", ".gif", ".jfif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"})

_HEADER = 33  # the bytes of a PNG's signature and first chunk
_TEXT = b"tEXtSoftware\0cisnet-mmseg"
_SIGNATURE = struct.pack(">I", len(_TEXT) - 4) + _TEXT + struct.pack(">I", zlib.crc32(_TEXT))

# Pillow's own limit would stop photos from 200-megapixel cameras.
if Image.MAX_IMAGE_PIXELS:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)

# A damaged TIFF would print a line for each of its tags, up to thousands, ahead of our error.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


class Header(NamedTuple):
    """The (height, width) at which a picture is displayed, and its EXIF orientation, 1 to 8."""

    shape: tuple[int, int]
    orientation: int


def is_litter(name: str) -> bool:
    """Whether archivers and file browsers leave a file or folder of this name behind."""
    return name.startswith(".") or name.lower() in ("__macosx", "thumbs.db", "desktop.ini")


class Listing(NamedTuple):
    """A folder's pictures by name (the path inside it, less the suffix), and its other files."""

    pictures: dict[str, list[str]]
    others: list[str]


def list_pictures(folder: Path) -> Listing:
    """Lists ``folder`` and its sub-folders."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Check the path, and unpack any archive.")
    found = Listing({}, [])
    for parent, _, names in walk(folder):
        inside = "".join(f"{part}/" for part in parent.relative_to(folder).parts)
        for name in names:
            stem, dot, suffix = name.rpartition(".")
            path = f"{parent}{os.sep}{name}"
            if dot + suffix.lower() in SUFFIXES:
                # macOS stores accents apart from their letters; other systems do not.
                key = unicodedata.normalize("NFC", inside + stem)
                found.pictures.setdefault(key, []).append(path)
            else:
                found.others.append(path)
    return found


def walk(
    root: Path, onerror: Callable[[OSError], None] | None = None
) -> Iterator[tuple[Path, list[str], list[str]]]:
    """``os.walk`` in sorted order, through links but not round their loops, without litter."""
    for name, folders, files in os.walk(root, onerror=onerror, followlinks=True):
        parent = Path(name)
        above = (p.resolve() for p in parent.parents if p.is_relative_to(root))
        if parent.is_symlink() and parent.resolve() in above:
            folders.clear()
            continue
        folders[:] = sorted(f for f in folders if not is_litter(f))
        yield parent, folders, sorted(f for f in files if not is_litter(f))


def subfolders(folder: Path) -> list[Path]:
    """The folders directly inside ``folder``, sorted, without litter."""
    with os.scandir(folder) as entries:
        return sorted(Path(e.path) for e in entries if e.is_dir() and not is_litter(e.name))


def one_file_each(pictures: dict[str, list[str]]) -> dict[str, str]:
    """The single file of each name."""
    if twice := [" and ".join(paths) for paths in pictures.values() if len(paths) > 1]:
        raise InputError(f"These files share a name. Keep one of each:{listing(twice)}")
    return {name: paths[0] for name, paths in pictures.items()}


@contextmanager
def opened(path: StrPath) -> Iterator[Image.Image]:
    """Opens a picture without decoding it. Any failure inside names the file."""
    try:
        with Path(path).open("rb") as file:
            try:
                image: Image.Image = Image.open(file)
            except UnidentifiedImageError:
                if Path(path).suffix.lower() not in (".tif", ".tiff"):
                    raise OSError("it is not a picture in a known format") from None
                image = _MislabelledTiff(file)
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield image
    except InputError:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise InputError(
            f"{path} is past the limit of {MAX_PIXELS // 10**6} megapixels. Shrink it."
        ) from None
    except (OSError, ValueError, SyntaxError, EOFError, tifffile.TiffFileError) as error:
        raise InputError(f"Cannot read {path}: {error}. Replace the file.") from error
    except (IndexError, TypeError) as error:  # how Pillow fails on some broken EXIF and TIFF tags
        raise InputError(f"Cannot read {path}: its header is damaged. Replace the file.") from error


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


def orient(pixels: np.ndarray, orientation: int) -> np.ndarray:
    """Stored pixels turned as an EXIF orientation says."""
    if orientation > 4:
        pixels = pixels.swapaxes(0, 1)
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    return np.ascontiguousarray(pixels)


def is_turned(a: tuple[int, int], b: tuple[int, int]) -> bool:
    """Whether shape ``a`` looks like ``b`` turned by a quarter, at the same or another scale."""
    skew_a, skew_b = np.log(a[0] / a[1]), np.log(b[0] / b[1])
    return a != b and (a == b[::-1] or bool(abs(skew_a + skew_b) < 0.02 < abs(skew_b) / 5))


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


def write_atomically(path: Path, content: bytes, durable: bool = False) -> None:
    """Writes a file whole or not at all. A ``durable`` one also survives a power cut."""
    with replacing(path) as partial, partial.open("wb") as file:
        file.write(content)
        if durable:
            file.flush()
            os.fsync(file.fileno())


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Makes the folder and gives a hidden file in it, which replaces ``path`` if all goes well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{PARTIAL}{os.getpid()}-{path.name}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
