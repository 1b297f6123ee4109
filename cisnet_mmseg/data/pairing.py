"""Pairs images with their labels by name."""

import os
from collections.abc import Collection
from pathlib import Path

from ..errors import InputError
from ..io.folders import list_pictures
from ..io.orientation import is_turned
from ..io.pictures import Header, read_header
from .labels import open_labels
from .labels.outlines import Outlines
from .labels.source import LabelSource
from .naming import Files, bare, nothing_pairs
from .pairs import Pair, Pairing, Source

EMPTY = "empty/"  #: starts the name of each photo from the folder of empty ones


def pair_up(source: Source, exclude: Collection[str] = ()) -> Pairing:
    """Pairs by name and compares sizes. It decodes no image, and only a sample of the masks.

    ``exclude`` names pairs to leave out.
    """
    result = Pairing()
    images, labels = open_labels(source, result)
    masks = labels.by_name(images)
    if source.images is None:
        images = masks
    elif images and not images.keys() & masks.keys():
        if not masks:
            raise InputError(f"{source.masks} holds no labels. Check the path.")
        examples = min(images.values())[0], labels.describe(min(masks.values())[0])
        raise InputError(nothing_pairs(("image", "label"), examples))
    result.unlisted_are_empty = labels.unlisted == "empty"
    unwanted = {bare(name): name for name in exclude}

    def is_wanted(name: str, paths: list[str]) -> bool:
        if unwanted and (found := unwanted.keys() & {name, *_file_names(paths)}):
            result.excluded |= {unwanted[key] for key in found}
            result.note("Left out on request", paths[0])
            return False
        return True

    matched = {}
    for name, paths in sorted(images.items()):
        keys = masks.get(name, [])
        if not is_wanted(name, paths + keys):
            continue
        if len(paths) > 1 or len(keys) > 1:
            both = paths if len(paths) > 1 else keys
            result.error("Two files for one name; keep one", " and ".join(both))
        elif keys:
            matched[name] = paths[0], keys[0]
        elif labels.unlisted == "empty":
            result.note("Images with no label file, taken as empty", paths[0])
            _add_empty(name, paths[0], result)
        elif labels.unlisted == "left out":
            result.note(f"Images that {source.masks} does not list, left out", paths[0])
        else:
            result.error(f"Images with no labels in {source.masks}; {labels.advice}", paths[0])
    _add_pairs(matched, labels, source.images is not None, result)

    for name, paths in _empty_photos(source.options.empty).items():
        if is_wanted(name, paths):
            if len(paths) > 1 or name in images:
                both = paths + images.get(name, [])
                result.error("Two files for one name; keep one", " and ".join(both))
            else:
                _add_empty(name, paths[0], result)
    result.pairs.sort(key=lambda pair: pair.name)
    elsewhere = {name for folder in source.siblings for name in list_pictures(folder).pictures}
    for name in sorted(masks.keys() - images.keys() - elsewhere):
        result.note("Masks with no image", labels.describe(masks[name][0]))
    return result


def pair_folders(source: Source, exclude: Collection[str] = ()) -> Pairing:
    """:func:`pair_up` for the folders that a user named, which must hold something."""
    pairing = pair_up(source, exclude)
    if not pairing.pairs and not pairing.errors:
        raise InputError(f"{source.images} holds no images. Check the path.")
    return pairing


def _file_names(paths: list[str]) -> list[str]:
    return [bare(path.rpartition(os.sep)[2]) for path in paths]


def _empty_photos(folder: Path | None) -> Files:
    if folder is None:
        return {}
    if not (pictures := list_pictures(folder).pictures):
        raise InputError(f"{folder} holds no images. Check the path given to --empty.")
    return {EMPTY + name: paths for name, paths in pictures.items()}


def _add_empty(name: str, image: str, result: Pairing) -> None:
    try:
        result.pairs.append(Pair(name, image, "", label=Outlines(read_header(image).shape)))
    except InputError as error:
        result.error("Unusable files", error)


def _add_pairs(
    matched: dict[str, tuple[str, str]], labels: LabelSource, has_images: bool, result: Pairing
) -> None:
    """Adds each (image, key of its labels) whose sizes fit."""
    result.rule = labels.prepare([key for _, key in matched.values()], result)
    unsure: list[tuple[int, int]] = []
    stored_frame = set()
    for name, (path, key) in matched.items():
        try:
            image = read_header(path) if has_images else None
            file, label, mask = labels.entry(key, image)
        except InputError as error:
            result.error("Unusable files", error)
            continue
        pair = Pair(name, path if image else file, file, label=label)
        if image is None or mask is None:
            result.pairs.append(pair)
        elif aligned := _align(pair, image, mask, result):
            if image.orientation != 1 and mask.orientation == 1:
                if image.orientation > 4 and image.shape[0] != image.shape[1]:
                    stored_frame.add(aligned.mask_orientation != 1)
                else:
                    unsure.append((len(result.pairs), image.orientation))
            result.pairs.append(aligned)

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


def _align(pair: Pair, image: Header, mask: Header, result: Pairing) -> Pair | None:
    if mask.shape == image.shape:
        return pair
    sizes = "{} is {} x {}, its image {} {} x {}".format(
        pair.mask, *mask.shape[::-1], pair.name, *image.shape[::-1]
    )
    if not is_turned(mask.shape, image.shape):
        result.note("Masks of another size, stretched over their images", sizes)
        return pair
    if image.orientation > 4 and mask.orientation == 1:
        result.note("Masks turned with their images' EXIF orientation", pair.image)
        return pair._replace(mask_orientation=image.orientation)
    result.error("Masks whose sides are swapped, with no EXIF tag to explain it; turn them", sizes)
    return None
