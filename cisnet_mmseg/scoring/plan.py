"""Decides which maps are scored against which masks, before any is decoded."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from ..data.layouts import ALIASES, COUNTS, MASKS
from ..data.naming import check_excluded
from ..data.pairing import pair_up
from ..data.pairs import LabelOptions, Source
from ..data.root import DataRoot
from ..errors import InputError
from ..io.folders import PICTURE_SUFFIXES, is_litter, list_pictures, subfolders
from .job import ScoringJob, match_maps

#: The sets that a folder's name, in lower case, may stand for.
_KNOWN = {name.lower(): (name,) for name in COUNTS} | ALIASES


def plan(
    preds: Path,
    masks: Path,
    subset: bool = False,
    exclude: Collection[str] = (),
    sets: Collection[str] = (),
    options: LabelOptions = LabelOptions(),  # noqa: B008 (it is frozen)
) -> list[ScoringJob]:
    """Plans maps against their labels, or ``<set>/`` or ``<method>/<set>/`` against a data root.

    A method's folder may hold a ``seed<N>/`` for each of its training runs.
    """
    for folder in (preds, masks):
        if not (folder.is_dir() or (folder is masks and masks.is_file())):
            raise InputError(f"{folder} is not a folder. Check the path, and unpack any archive.")
    flat = _holds_pictures(preds)
    if _holds_labels(masks) or (not flat and _shares_names(preds, masks)):
        jobs = [_folder_job(preds, Source(None, masks, options=options), subset, exclude)]
    else:
        jobs = _tree_jobs(preds, DataRoot(masks, options), subset, exclude, sets)
    check_excluded(set(exclude).difference(*(job.excluded for job in jobs)), [masks, preds])
    return jobs


def _tree_jobs(
    preds: Path, root: DataRoot, subset: bool, exclude: Collection[str], sets: Collection[str]
) -> list[ScoringJob]:
    top = preds.resolve()
    folders = {top.name: {top.parent.name: preds}} if _holds_pictures(preds) else _tree(preds)
    if sets:
        wanted = {name.lower() for name in sets}
        if absent := wanted - {name.lower() for name in folders}:
            raise InputError(f"{preds} has {', '.join(folders)}, but no {', '.join(absent)}.")
        folders = {name: methods for name, methods in folders.items() if name.lower() in wanted}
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


def _folder_job(preds: Path, source: Source, subset: bool, exclude: Collection[str]) -> ScoringJob:
    """One set of labels, against one folder of maps or one for each method."""
    masks, methods = source.masks, {_title(preds, _KNOWN): preds}
    pairing = pair_up(source, exclude)
    own_folders = {pair.name.partition("/")[0] for pair in pairing.pairs if "/" in pair.name}
    children = [] if _holds_pictures(preds) else subfolders(preds)
    if _holds_labels(masks) and children and not {child.name for child in children} <= own_folders:
        methods = {_title(child, _KNOWN): child for child in subfolders(preds)}
        if len(methods) < len(subfolders(preds)):
            raise InputError(f"{preds} holds several sets. Give a data root in place of {masks}.")
        seeds = _seeds(_title(preds, _KNOWN), preds)
        runs = (run for method, folder in methods.items() for run in _seeds(method, folder))
        methods = dict(runs if seeds[0][1] == preds else seeds)
    name = masks.stem if masks.is_file() else _title(masks, MASKS.split("|"))
    return match_maps(name, pairing, methods, subset, exclude)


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


def _holds_labels(path: Path) -> bool:
    """Whether it is a file or folder of labels, rather than a data root."""
    if path.is_file() or _holds_pictures(path):
        return True
    files = sum(entry.suffix.lower() in (".json", ".txt") for entry in path.iterdir())
    return files > 10 * len(subfolders(path))


def _shares_names(preds: Path, masks: Path) -> bool:
    """Whether maps lie in sub-folders that mirror the masks' and that are not named after sets."""
    return any(
        child.name.lower() not in _KNOWN
        and (masks / child.name).is_dir()
        and _holds_labels(masks / child.name)
        for child in subfolders(preds)
    )


def _tree(preds: Path) -> dict[str, dict[str, Path]]:
    """The folders of maps, by set and then by method."""
    found: dict[str, dict[str, Path]] = {}
    known = {name.lower(): name for name in COUNTS}
    runs = _seeds(preds.resolve().name, preds)
    for child in subfolders(preds) if runs[0][1] == preds else ():
        runs += () if _is_set(child) else _seeds(child.name, child)
    for run, parent in runs:
        for folder in subfolders(parent):
            if parent != preds or _is_set(folder):
                methods = found.setdefault(known.get(folder.name.lower(), folder.name), {})
                if run in methods:
                    raise InputError(f"{methods[run]} and {folder} name one set. Keep one.")
                methods[run] = folder
    if not found:
        raise InputError(f"{preds} holds no maps, nor folders <set>/ or <method>/<set>/ of them.")
    return found


def _is_set(folder: Path) -> bool:
    return folder.name.lower() in _KNOWN or _holds_pictures(folder)


def _seeds(method: str, folder: Path) -> list[tuple[str, Path]]:
    """The name and the folder of each of a method's runs: its ``seed<N>`` folders, or itself."""
    children = subfolders(folder)
    seeds = [child for child in children if re.fullmatch(r"(?i)seed[-_ ]?\d+", child.name)]
    if seeds and (other := next((x for x in children if x not in seeds), None)):
        raise InputError(f"{other} lies beside {seeds[0].name}. Move it into a seed's folder.")
    return [(f"{method}/{seed.name}", seed) for seed in seeds] or [(method, folder)]


def _set_job(
    root: DataRoot, name: str, methods: dict[str, Path], subset: bool, exclude: Collection[str]
) -> ScoringJob:
    candidates = _KNOWN.get(name.lower(), (name,))
    splits = [s for c in candidates if (s := root.load(c, "test", exclude, masks_suffice=True))]
    if splits:
        names = list_pictures(next(iter(methods.values()))).pictures
        split = min(splits, key=lambda s: sum(pair.name not in names for pair in s.pairing.pairs))
        name, pairing, notes = split.set, split.pairing, [split.summary]
    elif (root.path / name).is_dir() and _holds_labels(root.path / name):
        pairing, notes = pair_up(Source(None, root.path / name, options=root.options), exclude), []
    else:
        raise InputError(
            f"There are maps in {next(iter(methods.values()))}, but "
            f"{root.expected(candidates[0], 'test')}\nOr name the other sets with --sets."
        )
    job = match_maps(name, pairing, methods, subset, exclude)
    job.notes[:0] = notes
    return job
