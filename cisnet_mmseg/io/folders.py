"""Which picture files a folder holds."""

import os
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError, listing

PICTURE_SUFFIXES = frozenset(
    {".bmp", ".gif", ".jfif", ".jpe", ".jpeg", ".jpg", ".mpo", ".png", ".tif", ".tiff", ".webp"}
    | {".avif", ".heic", ".heif", ".hif", ".j2k", ".jp2", ".jpf", ".jpx"}
)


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
            if dot + suffix.lower() in PICTURE_SUFFIXES:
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
