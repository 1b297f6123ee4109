"""Keeps training images and test images apart."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from ..errors import InputError
from ..parallel import default_workers, ordered_map
from .pairs import Pair

#: The share of a user's own images that is held out by default.
OWN_DATA_HOLDOUT = 0.2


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
