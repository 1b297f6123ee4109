"""Finds out what kind of labels a path holds, and opens them."""

import re
import unicodedata
from pathlib import Path, PureWindowsPath

from ...errors import InputError
from ...io.folders import Listing, list_pictures
from ..naming import Files
from ..pairs import MASK_ENDING, Pairing, Source
from . import labelme
from .coco import CocoFile
from .labelme import LabelMeFolder
from .mask_images import MaskImages, split_folder
from .polygons import MOST_BYTES, read_json
from .reviewed import MARKER, reviewed_labels
from .source import LabelSource
from .yolo import YoloFolder

_NOT_YOLO = re.compile(r"(?i)(.*/)?(classes|labels|label_names|readme.*|licen[cs]e|train|val|test)")


def open_labels(source: Source, findings: Pairing) -> tuple[Files, LabelSource]:
    """Returns the source's images by name, and their labels."""
    images = _list_images(source)
    labels: LabelSource | None
    if source.masks.is_file():
        if source.masks.suffix.lower() != ".json":
            raise InputError(f"{source.masks} is neither a folder nor a COCO file. Unpack it.")
        labels = CocoFile(source.masks, source)
    else:
        shared = bool(source.images and source.images.resolve() == source.masks.resolve())
        found = _list(source.masks, source)
        if (source.masks / MARKER).is_file():
            return reviewed_labels(images, found, source, findings)
        labels = None if source.quirk is not None else _polygons_in(found, source, shared)
        if labels is None:
            photos, masks = split_folder(found.pictures, source, shared)
            labels = MaskImages(masks, source)
            images = Listing(photos, []) if shared else images
            images.others.extend(found.others)
    for path in images.others:
        if not path.lower().endswith((".json", ".txt", ".yaml", ".csv")):
            findings.note("Files that are not pictures in a known format", path)
    return images.pictures, labels


def _list(folder: Path, source: Source) -> Listing:
    """The folder's files of this set, without those of the source's other folders inside it."""
    pictures, others = list_pictures(folder)
    top = folder.resolve()
    parts = [part.resolve() for part in (source.images, source.masks, source.options.empty) if part]
    inside = tuple(f"{part.relative_to(top).as_posix()}/" for part in parts if top in part.parents)
    belongs = re.compile(source.names).match
    kept = {
        name: paths
        for name, paths in pictures.items()
        if belongs(name.rpartition("/")[2]) and not name.startswith(inside)
    }
    return Listing(kept, others)


def _list_images(source: Source) -> Listing:
    if source.images is None:
        return Listing({}, [])
    if source.options.empty and source.options.empty.resolve() == source.images.resolve():
        raise InputError(f"{source.images} is given as --images and as --empty. Use two folders.")
    return _list(source.images, source)


def _polygons_in(found: Listing, source: Source, shared: bool) -> LabelSource | None:
    """The folder's polygons, unless it has none or holds mask images as well."""
    jsons, texts = (_named(found.others, source.masks, suffix) for suffix in (".json", ".txt"))
    jsons = {name: paths for name, paths in jsons.items() if not name.endswith(".objects")}
    texts = {name: paths for name, paths in texts.items() if not _NOT_YOLO.fullmatch(name)}
    pictures = found.pictures
    are_photos = shared or not any(paths[0].lower().endswith(".png") for paths in pictures.values())
    is_own_export = shared or (are_photos and source.images is None)

    for name in sorted(jsons, key=lambda name: name not in pictures)[:3]:
        path = Path(jsons[name][0])
        try:
            content = read_json(path, labelme.MOST_BYTES if name in pictures else MOST_BYTES)
        except InputError:
            if (name in pictures and are_photos) or (len(jsons) > 1 and not pictures):
                return LabelMeFolder(jsons, source)  # which lists the fault with any others
            if not pictures and not texts:
                raise
            continue
        keys = content if isinstance(content, dict) else {}
        photo = PureWindowsPath(str(keys.get("imagePath"))).name
        if "shapes" in keys and (
            are_photos or any(Path(file).name == photo for file in pictures.get(name, []))
        ):
            return LabelMeFolder(jsons, source)
        has_masks = any(re.search(MASK_ENDING[0], name) for name in pictures)
        if "annotations" in keys and (not pictures or (is_own_export and not has_masks)):
            if len(jsons) > 1:
                raise InputError(f"{source.masks} holds several JSON files. Name one, as {path}.")
            return CocoFile(path, source)
    if len(texts) > len(pictures) or (is_own_export and texts.keys() & pictures.keys()):
        return YoloFolder(texts, source)
    if shared and any(name.replace("labels/", "images/") in pictures for name in texts):
        return YoloFolder(texts, source)
    return LabelMeFolder(jsons, source) if jsons and not pictures else None


def _named(paths: list[str], folder: Path, suffix: str) -> Files:
    found: Files = {}
    for path in paths:
        if path.lower().endswith(suffix):
            name = Path(path).relative_to(folder).as_posix()[: -len(suffix)]
            found.setdefault(unicodedata.normalize("NFC", name), []).append(path)
    return found
