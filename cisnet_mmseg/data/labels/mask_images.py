"""Labels as a folder of mask images, which may hold the photos too."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from ...errors import InputError
from ...io.mask_rule import MaskRule
from ...io.masks import choose_rule
from ...io.pictures import Header, read_header
from ...io.signed import is_signed
from ..naming import Files, by_image_name
from ..pairs import Pairing, Source
from .source import Entry, LabelSource

_MASK_ENDING = re.compile(r"(?i)[_.-](mask|gt|label|seg|segmentation)")


class MaskImages(LabelSource):
    """One image file for each mask, all read by one rule."""

    def __init__(self, files: Files, source: Source) -> None:
        self.files, self.source, self.rule = files, source, MaskRule()

    def by_name(self, images: Collection[str]) -> Files:
        return by_image_name(self.files, images, self.source.rename)

    def prepare(self, keys: Sequence[str], findings: Pairing) -> str:
        classes, named = self.source.options.classes, self.source.options.values
        if not all(name.isdecimal() for name in classes):
            raise InputError(
                f"{self.source.masks} holds mask images, whose classes have no names. Give their "
                "numbers, or their colours with --object-values."
            )
        named = replace(named, object=named.object + classes)
        self.rule = choose_rule(keys, named, self.source.quirk)
        return f"Masks: {self.rule}"

    def entry(self, key: str, image: Header | None) -> Entry:
        return Entry(key, self.rule, read_header(key) if image else None)


def split_folder(pictures: Files, source: Source, shared: bool) -> tuple[Files, Files]:
    """Divides a folder's pictures into (photos, masks), each under its photo's name if it has one.

    Unless it is ``shared`` with the photos, all are masks but what known tools write beside them.
    """
    if source.quirk is not None and not shared:
        return {}, pictures
    predicted = {name.removesuffix(".mask") for name in pictures if name.endswith(".mask")}
    if predicted or shared:  # `cisnet predict` writes its map under the photo's own name
        pictures = _without_predictions(pictures, predicted, shared)
    labelme = [name[:-5] for name in pictures if name.rpartition("/")[2] == "label"]
    if labelme and all(f"{folder}img" in pictures for folder in labelme):
        photos = {f"{folder}img": pictures[f"{folder}img"] for folder in labelme}
        return photos, {f"{folder}img": pictures[f"{folder}label"] for folder in labelme}
    if not shared and predicted:
        return {}, {name.removesuffix(".mask"): paths for name, paths in pictures.items()}
    if not shared and source.images:
        return {}, pictures

    endings = _endings(pictures)
    known = [ending for ending in endings if _MASK_ENDING.fullmatch(ending)]
    if not shared:  # scoring, where only a well-known ending shows that there are photos
        return {}, {
            name: paths
            for name, paths in pictures.items()
            if not any(name + ending in pictures for ending in known)
        }
    if not known and (split := _by_suffix(pictures)):
        return split
    usual = known or [ending for ending, count in endings.items() if 4 * count > len(pictures)]
    if not usual or (not known and len(usual) > 1):
        example = min(pictures.values(), default=[source.masks])[0]
        raise InputError(
            f"Cannot tell the masks in {source.masks} from its images, such as {example}. In one "
            "folder, the mask of NAME.jpg is NAME.png, or NAME with one ending, such as _mask."
        )
    photos_by_name: Files = {}
    masks: Files = {}
    for name, paths in pictures.items():
        if ending := next((ending for ending in usual if name.endswith(ending)), ""):
            masks.setdefault(name.removesuffix(ending), []).extend(paths)
        else:
            photos_by_name[name] = paths
    return photos_by_name, masks


def _without_predictions(pictures: Files, predicted: set[str], shared: bool) -> Files:
    kept = {}
    for name, paths in pictures.items():
        if name.endswith((".overlay", ".cutout")) or (name in predicted and not shared):
            continue
        if name.endswith(".mask") or (shared and len(paths) == 1):
            kept[name] = paths
        elif own := [path for path in paths if not is_signed(Path(path))]:
            kept[name] = own
    return kept


def _endings(pictures: Files) -> Counter[str]:
    """Counts the words that turn one picture's name into another's."""
    return Counter(
        name[start:]
        for name in pictures
        for start in (match.start() for match in re.finditer(r"[_. -](?=[^\W\d][^/]*$)", name))
        if name[:start] in pictures
    )


def _by_suffix(pictures: Files) -> tuple[Files, Files] | None:
    """The division of a folder in which each photo has a PNG of its own name."""
    photos: Files = {}
    masks: Files = {}
    for name, paths in pictures.items():
        for path in paths:
            is_png = path.lower().endswith(".png")
            (masks if is_png else photos).setdefault(name, []).append(path)
    return (photos, masks) if photos.keys() & masks.keys() else None
