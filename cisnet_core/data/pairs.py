"""Pairs images with masks by name, and holds out a stable part."""

import hashlib
import re
from collections.abc import Collection, Container, Iterable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np

from ..errors import InputError, listing
from ..parallel import default_workers, ordered_map
from .files import SUFFIXES, Header, is_turned, list_pictures, orient, read_header
from .masks import read_mask

#: Paths by name. A name with more than one is an error.
Files = dict[str, list[str]]

LEAVE_OUT = (
    "To go on without a pair, name it: --exclude NAME ... (`exclude` in a data set's config)."
)


@dataclass(frozen=True)
class Source:
    """Where one split of one set lies."""

    images: Path | None  #: None where only the masks were kept, which is enough for scoring
    masks: Path
    layout: str = "two folders"
    #: A pattern that the start of each name matches. Other files are not of this set.
    names: str = ""
    rename: tuple[str, str] = ("(?i)[_-](mask|gt)$", "")  #: turns a mask's name into its image's
    siblings: tuple[Path, ...] = ()  #: other image folders whose masks are in ``masks`` too

    @property
    def folder(self) -> Path:
        """The folder whose files say what the split holds."""
        return self.images or self.masks


class Pair(NamedTuple):
    """An image and its mask."""

    name: str
    image: str
    mask: str
    #: The image's EXIF orientation, if the mask was drawn on its stored, unturned pixels.
    mask_orientation: int = 1

    def read_mask(self) -> np.ndarray:
        """The mask at its own size, turned to match the displayed image."""
        return orient(read_mask(self.mask).pixels, self.mask_orientation)


@dataclass
class Pairing:
    """The usable pairs of a source, and what there is to say about its other files."""

    pairs: list[Pair] = field(default_factory=list)
    errors: dict[str, list[str]] = field(default_factory=dict)
    notes: dict[str, list[str]] = field(default_factory=dict)

    def error(self, heading: str, item: object) -> None:
        self.errors.setdefault(heading, []).append(str(item))

    def note(self, heading: str, item: object) -> None:
        self.notes.setdefault(heading, []).append(str(item))

    def checked(self) -> list[Pair]:
        """The pairs, provided that nothing is wrong."""
        if self.errors:
            raise InputError("\n".join([*describe(self.errors), LEAVE_OUT]))
        return self.pairs


def describe(findings: dict[str, list[str]], most: int = 20) -> list[str]:
    """One paragraph for each kind of error or note."""
    return [
        f"{heading} ({len(items):,}):{listing(items, most)}" for heading, items in findings.items()
    ]


def pair_up(source: Source, exclude: Collection[str] = ()) -> Pairing:
    """Pairs by name and compares sizes, reading headers only. ``exclude`` names pairs to skip."""
    result = Pairing()
    images, masks = _index(source, result)
    unwanted = {_bare(name) for name in exclude}

    unsure: list[tuple[int, int]] = []
    stored_frame = set()
    for name, paths in sorted(images.items()):
        mask_paths = masks.get(name, [])
        if unwanted and unwanted & {name, *(_bare(Path(p).name) for p in paths + mask_paths)}:
            result.note("Left out on request", paths[0])
        elif not mask_paths:
            result.error(f"Images with no mask in {source.masks}", paths[0])
        elif len(paths) > 1 or len(mask_paths) > 1:
            both = paths if len(paths) > 1 else mask_paths
            result.error("Two files for one name; keep one", " and ".join(both))
        else:
            try:
                image = read_header(paths[0])
                mask = read_header(mask_paths[0]) if source.images else image
            except InputError as error:
                result.error("Unreadable files", error)
                continue
            pair = _align(Pair(name, paths[0], mask_paths[0]), image, mask, result)
            if pair is None:
                continue
            if image.orientation != 1 and mask.orientation == 1:
                if image.orientation > 4 and image.shape[0] != image.shape[1]:
                    stored_frame.add(pair.mask_orientation != 1)
                else:
                    unsure.append((len(result.pairs), image.orientation))
            result.pairs.append(pair)

    # Sizes cannot show whether a mask follows a flip or a half turn. The set's other pairs can.
    turn = stored_frame == {True}
    for index, orientation in unsure:
        if turn:
            result.pairs[index] = result.pairs[index]._replace(mask_orientation=orientation)
        frame = "its stored pixels, like the others" if turn else "the image as displayed"
        result.note(
            f"Images turned by EXIF, each mask taken as drawn on {frame}; check them by eye",
            result.pairs[index].image,
        )
    elsewhere = {name for folder in source.siblings for name in list_pictures(folder).pictures}
    for name in sorted(masks.keys() - images.keys() - elsewhere):
        result.note("Masks with no image", masks[name][0])
    return result


def pair_folders(source: Source, exclude: Collection[str] = ()) -> Pairing:
    """:func:`pair_up` for two folders that a user named, which must hold something."""
    pairing = pair_up(source, exclude)
    if not pairing.pairs and not pairing.errors:
        raise InputError(f"{source.images} holds no images. Check the path.")
    return pairing


def by_image_name(
    files: Files, images: Container[str], rename: tuple[str, str] = Source.rename
) -> Files:
    """Masks or maps under their image's name, which ``rename`` gives where it is not their own."""
    renamed: Files = {}
    for name, paths in files.items():
        renamed.setdefault(name if name in images else re.sub(*rename, name), []).extend(paths)
    return renamed


def _index(source: Source, result: Pairing) -> tuple[Files, Files]:
    """The images and the masks. Where there are no images, the masks stand in for them."""
    if source.images is None:
        masks = by_image_name(_list(source.masks, source, result), (), source.rename)
        return masks, masks
    image_folder, mask_folder = source.images.resolve(), source.masks.resolve()
    if mask_folder == image_folder:
        raise InputError(f"{source.masks} is given for both images and masks. Use two folders.")
    images = _list(source.images, source, result)
    if mask_folder.is_relative_to(image_folder):
        inside = f"{mask_folder.relative_to(image_folder).as_posix()}/"
        images = {name: paths for name, paths in images.items() if not name.startswith(inside)}
    return images, by_image_name(_list(source.masks, source, result), images, source.rename)


def _list(folder: Path, source: Source, result: Pairing) -> Files:
    pictures, others = list_pictures(folder)
    for path in others:
        result.note("Files that are not pictures in a known format", path)
    belongs = re.compile(source.names).match
    return {name: paths for name, paths in pictures.items() if belongs(name.rpartition("/")[2])}


def _bare(name: object) -> str:
    """A name as users give it, with or without the suffix."""
    path = PurePosixPath(str(name))
    return str(path.with_suffix("") if path.suffix.lower() in SUFFIXES else path)


def _align(pair: Pair, image: Header, mask: Header, result: Pairing) -> Pair | None:
    if mask.shape == image.shape:
        return pair
    sizes = "{} is {} x {}, its image {} x {}".format(
        pair.mask, *mask.shape[::-1], *image.shape[::-1]
    )
    if not is_turned(mask.shape, image.shape):
        result.note("Masks of another size, stretched over their images", sizes)
        return pair
    if image.orientation > 4 and mask.orientation == 1:
        result.note("Masks turned with their images' EXIF orientation", pair.mask)
        return pair._replace(mask_orientation=image.orientation)
    result.error("Masks whose sides are swapped, with no EXIF tag to explain it; turn them", sizes)
    return None


def digests(pairs: Iterable[Pair]) -> list[str]:
    """A short hash of each image's file, by which it is known under any name."""

    def digest(pair: Pair) -> str:
        return hashlib.sha256(Path(pair.image).read_bytes()).hexdigest()[:16]

    return list(ordered_map(digest, pairs, default_workers()))


def hold_out(
    pairs: Iterable[Pair], share: float, salt: str = "validation"
) -> tuple[list[Pair], list[Pair]]:
    """Splits into (kept, held out) by a hash of each name.

    A name's side is the same on every machine and whatever other files there are, except that
    neither side of a tiny set is left empty. A lone pair is kept.
    """
    if not 0 < share < 1:
        raise InputError(f"The held-out share is {share}; it must be above 0 and below 1.")

    def draw(pair: Pair) -> float:
        digest = hashlib.sha256(f"{salt}/{pair.name}".encode(errors="surrogateescape")).digest()
        return int.from_bytes(digest[:8], "big") / 2**64

    ranked = sorted(pairs, key=draw)
    cut = min(max(sum(draw(pair) < share for pair in ranked), 1), len(ranked) - 1)
    return sorted(ranked[cut:]), sorted(ranked[:cut])
