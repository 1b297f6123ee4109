"""Pairs images with masks by name."""

import re
from collections.abc import Collection, Container
from pathlib import Path, PurePosixPath

from ..errors import InputError
from ..io.folders import PICTURE_SUFFIXES, list_pictures
from ..io.orientation import is_turned
from ..io.pictures import Header, read_header
from .pairs import Pair, Pairing, Source

#: Paths by name. A name with more than one is an error.
Files = dict[str, list[str]]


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
    return str(path.with_suffix("") if path.suffix.lower() in PICTURE_SUFFIXES else path)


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
