"""Keeps training images and test images apart."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from ..errors import InputError
from ..parallel import default_workers, ordered_map
from .copies import Groups, group_copies
from .pairing import EMPTY
from .pairs import Pair

#: The share of a user's own images that is held out by default.
OWN_DATA_HOLDOUT = 0.2
#: What stays together: an image with its near-copies, a whole sub-folder too, or nothing.
HOLDOUT_BY = ("scene", "folder", "name")
ONE_SCENE = (
    "All the images are of one scene or site, so none can be held out, and any score is of images "
    "that were trained on. Add images of another."
)


def digests(pairs: Iterable[Pair]) -> list[str]:
    """A short hash of each image's file, by which it is known under any name."""

    def digest(pair: Pair) -> str:
        return hashlib.sha256(Path(pair.image).read_bytes()).hexdigest()[:16]

    return list(ordered_map(digest, pairs, default_workers()))


def hold_out(
    pairs: Iterable[Pair], share: float, salt: str = "validation"
) -> tuple[list[Pair], list[Pair]]:
    """Splits into (kept, held out) by a hash of each name, as the known sets are.

    A name's side is the same on every machine and whatever other files there are, except that
    neither side of a tiny set is left empty. A lone pair is kept.
    """
    _check(share)
    ranked = sorted(pairs, key=lambda pair: _draw(pair, salt))
    cut = min(max(sum(_draw(pair, salt) < share for pair in ranked), 1), len(ranked) - 1)
    return sorted(ranked[cut:]), sorted(ranked[:cut])


def hold_out_own(
    pairs: Sequence[Pair], share: float, by: str = "scene", seen: Collection[str] = ()
) -> tuple[list[Pair], list[Pair]]:
    """Splits a user's own pairs into (kept, held out), as near the share as whole groups allow.

    If all are one group, all are kept.

    Args:
        by: One of ``HOLDOUT_BY``.
        seen: The names of images that the weights have learnt from. Their groups are held out
            only if there are no others.
    """
    if by == "name" or len(pairs) < 2:
        return hold_out(pairs, share)
    _check(share)
    groups = sorted(group_pairs(pairs, by), key=lambda group: min(map(_draw, group)))
    if len(groups) == 1:
        return list(pairs), []
    fresh = [group for group in groups if not any(pair.name in seen for pair in group)] or groups
    target = min(max(round(share * len(pairs)), 1), len(pairs) - 1)
    chosen = _nearest_sum([len(group) for group in fresh], target, len(pairs) - 1)
    held = {pair.name for index in chosen for pair in fresh[index]}
    return [p for p in pairs if p.name not in held], [p for p in pairs if p.name in held]


def group_pairs(pairs: Sequence[Pair], by: str = "scene") -> list[list[Pair]]:
    """Groups the pairs that must stay on one side of a split."""
    groups = Groups(len(pairs))
    for members in group_copies([pair.image for pair in pairs]):
        for index in members:
            groups.join(index, members[0])
    if by == "folder":
        first: dict[str, int] = {}
        for index, folder in enumerate(_sub_folders(pairs)):
            if folder:
                groups.join(index, first.setdefault(folder, index))
    found: dict[int, list[Pair]] = {}
    for index, pair in enumerate(pairs):
        found.setdefault(groups.find(index), []).append(pair)
    return list(found.values())


def _sub_folders(pairs: Sequence[Pair]) -> list[str]:
    """Each pair's folder at the highest level at which they differ; empty for a loose image."""
    folders = [pair.name.removeprefix(EMPTY).split("/")[:-1] for pair in pairs]
    nested = [parts for parts in folders if parts]
    if not nested:
        raise InputError("--holdout-by folder needs the images in sub-folders, one for each site.")
    level = 0
    if len(nested) == len(folders):
        while all(parts[level + 1 :] and parts[level] == nested[0][level] for parts in nested):
            level += 1
    return ["/".join(parts[: level + 1]) for parts in folders]


def _nearest_sum(sizes: list[int], target: int, most: int) -> list[int]:
    """The indices of the earliest sizes whose sum, from 1 to ``most``, is nearest the target."""
    reachable = [1]  # bit s of entry i: some of the first i sizes add up to s
    limit = (2 << min(most, max(2 * target, min(sizes)))) - 1
    for size in sizes:
        reachable.append((reachable[-1] | reachable[-1] << size) & limit)
        if reachable[-1] >> target & 1:
            break
    sums = (s for s in range(1, reachable[-1].bit_length()) if reachable[-1] >> s & 1)
    left, chosen = min(sums, key=lambda s: abs(s - target)), []
    for index in reversed(range(len(reachable) - 1)):
        if not reachable[index] >> left & 1:
            chosen.append(index)
            left -= sizes[index]
    return chosen


def _draw(pair: Pair, salt: str = "validation") -> float:
    digest = hashlib.sha256(f"{salt}/{pair.name}".encode(errors="surrogateescape")).digest()
    return int.from_bytes(digest[:8], "big") / 2**64


def _check(share: float) -> None:
    if not 0 < share < 1:
        raise InputError(f"The held-out share is {share}; it must be above 0 and below 1.")
