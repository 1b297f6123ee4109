"""Matches the names of labels and maps with the names of their images."""

import os
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from ..errors import InputError
from ..io.folders import PICTURE_SUFFIXES, walk
from .pairs import MASK_ENDING

#: Files by name: the path inside their folder, less the suffix. A name with several is an error.
Files = dict[str, list[str]]

RULE = (
    "Two files pair if they have the same sub-folder and name, apart from the suffix and from an "
    "ending that all on one side share, such as _mask."
)


def bare(name: object) -> str:
    """Gives the name for a picture's path as users and label files write it."""
    text = unicodedata.normalize("NFC", str(name)).replace("\\", "/").removeprefix("./")
    stem, dot, suffix = text.rpartition(".")
    return stem if dot + suffix.lower() in PICTURE_SUFFIXES else text


def by_image_name(
    files: Files, images: Collection[str], rename: tuple[str, str] = MASK_ENDING
) -> Files:
    """Files masks or maps under their images' names. Those with no image keep a name of theirs."""
    names = {name: name if name in images else re.sub(*rename, name) for name in files}
    names = {
        old: bare(new) if new not in images and bare(new) in images else new
        for old, new in names.items()
    }
    best = sum(name in images for name in names.values())
    if best < min(len(files), len(images)):
        trials = [{name: name[:-cut] for name in files} for cut in _shared_endings(files)]
        for cut in _shared_endings(images):
            full = {image[:-cut]: image for image in images}
            trials.append({old: full.get(new, new) for old, new in names.items()})
        for trial in trials:
            if (paired := sum(name in images for name in trial.values())) > best:
                names, best = trial, paired
    renamed: Files = {}
    for name, paths in files.items():
        renamed.setdefault(names[name], []).extend(paths)
    return renamed


def _shared_endings(names: Iterable[str]) -> list[int]:
    """The length of each ending that all the names have and that cuts no number in two."""
    shared = os.path.commonprefix([name.rpartition("/")[2][:0:-1] for name in names])  # noqa: RUF071
    return [i + 1 for i, letter in enumerate(shared) if not letter.isdigit()]


def by_path_end(files: Files, images: Collection[str], folder: Path | None = None) -> Files:
    """Files what is named with more folders, or fewer, under the one image whose path ends alike.

    Where several names fit one image, the path of the images' ``folder`` decides.
    """
    if not (unpaired := {name for name in images if name not in files}):
        return files
    longer: Files = {}
    for image in unpaired:
        for end in _ends(image):
            longer.setdefault(end, []).append(image)
    claims: Files = {}
    for name in files:
        if name not in images:
            fits = [end for end in _ends(name) if end in unpaired][:1] or longer.get(name, [])
            if len(fits) == 1:
                claims.setdefault(fits[0], []).append(name)
    renamed = dict(files)
    above = folder.absolute().as_posix() if folder else ""
    for image, names in claims.items():
        chosen = [name for name in names if f"{above}/{image}".endswith(f"/{name}")] or names
        renamed[image] = [path for name in chosen for path in renamed.pop(name)]
    return renamed


def _ends(name: str) -> Iterator[str]:
    while name := name.partition("/")[2]:
        yield name


def nothing_pairs(kinds: tuple[str, str], examples: tuple[str, str]) -> str:
    """Says that no name matches, with one from each side."""
    return (
        f"No {kinds[0]} pairs with a {kinds[1]}. One of each:\n  {examples[0]}\n  {examples[1]}\n"
        f"{RULE} Rename one side."
    )


def check_excluded(names: Iterable[object], places: Iterable[Path]) -> None:
    """Raises :class:`InputError` for a name to leave out that no file under ``places`` has."""
    unknown = {bare(name): name for name in names}
    places = list(dict.fromkeys(places))
    for parent, _, files in (step for place in places if unknown for step in walk(place)):
        for file in files:
            path = bare(f"/{parent.as_posix()}/{file}")
            for end in _ends(path):
                unknown.pop(end, None)
        if not unknown:
            return
    if unknown:
        raise InputError(
            f"--exclude names {', '.join(map(repr, map(str, unknown.values())))}, but there is no "
            f"such image in {' or '.join(map(str, places))}. Check the spelling."
        )
