"""Matches one set's labels with each method's maps."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..data.labels.outlines import Outlines
from ..data.naming import Files, bare, by_image_name, by_path_end, nothing_pairs
from ..data.pairs import Pair, Pairing, describe
from ..errors import InputError, listing
from ..io.folders import list_pictures, one_file_each
from ..io.pictures import read_header

#: What `cisnet predict` writes beside a map.
_NOT_MAPS = (".mask", ".overlay", ".cutout")


@dataclass
class ScoringJob:
    """One set's masks, and each method's maps for them in the same order."""

    set: str
    pairs: list[Pair]
    maps: dict[str, list[str]]
    notes: list[str] = field(default_factory=list)
    excluded: Collection[str] = ()  #: the names in ``exclude`` that it had


def match_maps(
    name: str, pairing: Pairing, methods: dict[str, Path], subset: bool, exclude: Collection[str]
) -> ScoringJob:
    """Finds a map for each pair in each method's folder. With ``subset``, some may be missing."""
    pairs = pairing.checked()
    job = ScoringJob(name, pairs, {}, pairing.remarks(), pairing.excluded)
    found = {method: _maps_in(folder, pairs) for method, folder in methods.items()}
    if pairing.unlisted_are_empty:
        others = {key for maps in found.values() for key in maps} - {pair.name for pair in pairs}
        others -= set(map(bare, exclude))
        pairs = pairs + [Pair(key, "", "", label=Outlines(None)) for key in sorted(others)]
        if others:
            job.notes += describe({"Maps with no label file, scored as empty": sorted(others)}, 5)

    wanted, missing = {pair.name for pair in pairs}, []
    for method, maps in found.items():
        if absent := [_describe(pair) for pair in pairs if pair.name not in maps]:
            count = f"{len(absent):,} of {len(pairs):,}"
            missing.append(f"{methods[method]} has no map for {count} masks:{listing(absent)}")
        if extra := [path for key, path in maps.items() if key not in wanted]:
            heading = f"Maps that match none of the {len(pairs):,} masks, not scored"
            job.notes += describe({heading: extra}, most=5)
    if missing and not subset:
        raise InputError(
            "\n".join([*missing, "Add the maps, or pass --subset to score those present."])
        )

    # Every method is scored on the same images, or its row could not be compared.
    shared = [pair for pair in pairs if all(pair.name in maps for maps in found.values())]
    if not shared:
        folders = ", ".join(map(str, methods.values()))
        raise InputError(f"None of {name}'s {len(pairs):,} masks has a map in each of {folders}.")
    if subset:
        job.notes.append(f"{name}: scoring {len(shared):,} maps of {len(pairs):,} masks")
    job.maps = {method: [maps[pair.name] for pair in shared] for method, maps in found.items()}
    job.pairs = list(map(_sized, shared, next(iter(job.maps.values()))))
    return job


def _maps_in(folder: Path, pairs: list[Pair]) -> dict[str, str]:
    wanted = {pair.name for pair in pairs}
    listed = list_pictures(folder).pictures
    pictures: Files = {
        name: paths
        for name, paths in listed.items()
        if not (name.endswith(_NOT_MAPS) and name.rpartition(".")[0] in listed)
    }
    # Label files and the folder of empty photos may name an image with more folders than its map.
    drawn = {pair.name for pair in pairs if isinstance(pair.label, Outlines)}
    pictures = by_image_name(pictures, wanted)
    unclaimed = {name: paths for name, paths in pictures.items() if name not in wanted}
    pictures = {name: paths for name, paths in pictures.items() if name in wanted}
    pictures |= by_path_end(unclaimed, drawn - pictures.keys())
    if pairs and pictures and not wanted & pictures.keys():
        examples = min(pictures.values())[0], _describe(pairs[0])
        raise InputError(nothing_pairs(("map", "mask"), examples))
    return one_file_each(pictures)


def _describe(pair: Pair) -> str:
    if isinstance(pair.label, Outlines):
        return f"{pair.name} in {pair.mask}" if pair.mask else pair.image or pair.name
    return pair.mask


def _sized(pair: Pair, map_file: str) -> Pair:
    """Labels that state no size are drawn at their map's."""
    if isinstance(pair.label, Outlines) and pair.label.shape is None:
        return pair._replace(label=replace(pair.label, shape=read_header(map_file).shape))
    return pair
