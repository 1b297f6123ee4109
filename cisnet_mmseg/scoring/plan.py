"""Decides which maps are scored against which masks, before any is decoded."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from ..data.layouts import ALIASES, COUNTS, MASKS
from ..data.pairing import by_image_name, pair_up
from ..data.pairs import Pair, Source, describe
from ..data.root import DataRoot
from ..errors import InputError, listing
from ..io.folders import PICTURE_SUFFIXES, is_litter, list_pictures, one_file_each, subfolders

#: The sets that a folder's name, in lower case, may stand for.
_KNOWN = {name.lower(): (name,) for name in COUNTS} | ALIASES


@dataclass
class ScoringJob:
    """One set's masks, and each method's maps for them in the same order."""

    set: str
    pairs: list[Pair]
    maps: dict[str, list[str]]
    notes: list[str] = field(default_factory=list)


def plan(
    preds: Path,
    masks: Path,
    subset: bool = False,
    exclude: Collection[str] = (),
    sets: Collection[str] = (),
) -> list[ScoringJob]:
    """The jobs for two folders, or for ``<set>/`` or ``<method>/<set>/`` against a data root."""
    for folder in (preds, masks):
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder. Check the path, and unpack any archive.")
    top = preds.resolve()
    flat = _holds_pictures(preds)
    if _holds_pictures(masks) or (not flat and _shares_names(preds, masks)):
        return [_folder_job(preds, masks, subset, exclude)]

    folders = {top.name: {top.parent.name: preds}} if flat else _tree(preds)
    if sets:
        wanted = {name.lower() for name in sets}
        if absent := wanted - {name.lower() for name in folders}:
            raise InputError(f"{preds} has {', '.join(folders)}, but no {', '.join(absent)}.")
        folders = {name: methods for name, methods in folders.items() if name.lower() in wanted}
    root = DataRoot(masks)
    jobs, faults = [], []
    for name, methods in folders.items():
        try:
            jobs.append(_set_job(root, name, methods, subset, exclude))
        except InputError as error:
            faults.append(str(error))
    if faults:
        raise InputError("\n".join(faults))
    order = list(COUNTS)
    return sorted(jobs, key=lambda job: order.index(job.set) if job.set in order else len(order))


def _folder_job(preds: Path, masks: Path, subset: bool, exclude: Collection[str]) -> ScoringJob:
    """One folder of masks, against one folder of maps or one for each method."""
    methods = {_title(preds, _KNOWN): preds}
    if _holds_pictures(masks) and not _holds_pictures(preds) and subfolders(preds):
        methods = {_title(child, _KNOWN): child for child in subfolders(preds)}
        if len(methods) < len(subfolders(preds)):
            raise InputError(f"{preds} holds several sets. Give a data root in place of {masks}.")
    pairing = pair_up(Source(None, masks), exclude)
    job = _job(_title(masks, MASKS.split("|")), pairing.checked(), methods, subset)
    job.notes += describe(pairing.notes, most=5)
    return job


def _title(folder: Path, generic: Collection[str]) -> str:
    """A folder's name, or its parent's if its own matches one of ``generic``."""
    folder = Path(os.path.abspath(folder))  # noqa: PTH100 (a link keeps the name it was given)
    says_nothing = any(re.fullmatch(name, folder.name.lower()) for name in generic)
    return folder.parent.name if says_nothing else folder.name


def _holds_pictures(folder: Path) -> bool:
    """Whether the folder is one of pictures, rather than of folders with a stray picture."""
    entries = [entry for entry in folder.iterdir() if not is_litter(entry.name)]
    pictures = sum(entry.suffix.lower() in PICTURE_SUFFIXES for entry in entries)
    return pictures > sum(e.is_dir() for e in entries if e.suffix.lower() not in PICTURE_SUFFIXES)


def _shares_names(preds: Path, masks: Path) -> bool:
    """Whether maps lie in sub-folders that mirror the masks' and that are not named after sets."""
    return any(
        child.name.lower() not in _KNOWN
        and (masks / child.name).is_dir()
        and _holds_pictures(masks / child.name)
        for child in subfolders(preds)
    )


def _tree(preds: Path) -> dict[str, dict[str, Path]]:
    """The folders of maps, by set and then by method."""
    found: dict[str, dict[str, Path]] = {}
    known = {name.lower(): name for name in COUNTS}
    for child in subfolders(preds):
        is_set = child.name.lower() in _KNOWN or _holds_pictures(child)
        for folder in [child] if is_set else subfolders(child):
            method = preds.resolve().name if is_set else child.name
            methods = found.setdefault(known.get(folder.name.lower(), folder.name), {})
            if method in methods:
                raise InputError(f"{methods[method]} and {folder} name one set. Keep one.")
            methods[method] = folder
    if not found:
        raise InputError(f"{preds} holds no maps, nor folders <set>/ or <method>/<set>/ of them.")
    return found


def _set_job(
    root: DataRoot, name: str, methods: dict[str, Path], subset: bool, exclude: Collection[str]
) -> ScoringJob:
    candidates = _KNOWN.get(name.lower(), (name,))
    splits = [s for c in candidates if (s := root.load(c, "test", exclude, masks_suffice=True))]
    if splits:
        names = list_pictures(next(iter(methods.values()))).pictures
        split = min(splits, key=lambda s: sum(pair.name not in names for pair in s.pairing.pairs))
        name, pairing, notes = split.set, split.pairing, [split.summary]
    elif (root.path / name).is_dir() and _holds_pictures(root.path / name):
        pairing, notes = pair_up(Source(None, root.path / name), exclude), []
    else:
        raise InputError(
            f"There are maps in {next(iter(methods.values()))}, but "
            f"{root.expected(candidates[0], 'test')}\nOr name the other sets with --sets."
        )
    job = _job(name, pairing.checked(), methods, subset)
    job.notes[:0] = notes + describe(pairing.notes, most=5)
    return job


def _job(name: str, pairs: list[Pair], methods: dict[str, Path], subset: bool) -> ScoringJob:
    job = ScoringJob(name, pairs, {})
    found, missing = {}, []
    wanted = {pair.name for pair in pairs}
    for method, folder in methods.items():
        pictures = by_image_name(list_pictures(folder).pictures, wanted)
        found[method] = one_file_each(pictures)
        if absent := [pair.mask for pair in pairs if pair.name not in pictures]:
            missing.append(
                f"{folder} has no map for {len(absent):,} of {len(pairs):,} masks:{listing(absent)}"
            )
        if extra := [paths[0] for key, paths in pictures.items() if key not in wanted]:
            job.notes += describe(
                {f"Maps that match none of the {len(pairs):,} masks, not scored": extra}, most=5
            )
    if missing and not subset:
        raise InputError(
            "\n".join([*missing, "Add the maps, or pass --subset to score those present."])
        )

    # Every method is scored on the same images, or its row could not be compared.
    job.pairs = [pair for pair in pairs if all(pair.name in maps for maps in found.values())]
    if not job.pairs:
        folders = ", ".join(map(str, methods.values()))
        raise InputError(
            f"No map in {folders} has the name of one of {name}'s {len(pairs):,} masks."
        )
    if subset:
        job.notes.append(f"{name}: scoring {len(job.pairs):,} maps of {len(pairs):,} masks")
    job.maps = {method: [maps[pair.name] for pair in job.pairs] for method, maps in found.items()}
    return job
