"""COCO's masks, from pycocotools, which checks none of its input."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

_BATCH = 100  # each step of a merge passes over all the runs so far
_COMPRESSED = re.compile(rb"(?:[P-o]{0,5}[0-O])+")


def coco_union(
    polygons: Sequence[np.ndarray], runs: Sequence[bytes | tuple[int, ...]], shape: tuple[int, int]
) -> np.ndarray:
    """Draws flat x, y polygons and run-length masks together, as (H, W) booleans."""
    from pycocotools import mask as coco

    parts: list[Any] = coco.frPyObjects([p.tolist() for p in polygons], *shape) if polygons else []
    for counts in runs:
        lengths = _lengths(counts) if isinstance(counts, bytes) else list(counts)
        if min(lengths) < 0 or sum(lengths) != shape[0] * shape[1]:
            raise ValueError(f"a run-length mask does not fill its {shape[1]} x {shape[0]} image")
        # Runs of no length would let a merge write past the end of its buffer.
        parts.append(coco.frPyObjects(dict(size=shape, counts=_joined(lengths)), *shape))
    while len(parts) > 1:
        parts = [coco.merge(parts[i : i + _BATCH]) for i in range(0, len(parts), _BATCH)]
    return coco.decode(parts[0]).view(bool)


def _lengths(text: bytes) -> list[int]:
    """The runs in a compressed string: five bits a letter, each less the run two before it."""
    if not _COMPRESSED.fullmatch(text):
        raise ValueError("a run-length mask is damaged")
    lengths: list[int] = []
    value = shift = 0
    for letter in text:
        bits = letter - 48
        value, shift = value | (bits & 31) << shift, shift + 5
        if not bits & 32:
            value -= (1 << shift) if bits & 16 else 0
            lengths.append(value + (lengths[-2] if len(lengths) > 2 else 0))
            value = shift = 0
    return lengths


def _joined(lengths: list[int]) -> list[int]:
    """The same mask with no run of length 0 but the first."""
    joined = [0]
    for index, length in enumerate(lengths):
        if index % 2 == (len(joined) - 1) % 2:
            joined[-1] += length
        elif length:
            joined.append(length)
    return joined
