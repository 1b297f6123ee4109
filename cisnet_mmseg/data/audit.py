"""Decodes every pair of a split, and finds images that two splits share."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import cv2
import numpy as np
from tqdm import tqdm

from ..errors import InputError
from ..io.images import read_image
from ..io.masks import read_mask
from ..parallel import ordered_map
from .pairs import Pair, Pairing

PRINT_SIDE = 24
SAME_PICTURE = 0.96  # the correlation of two fingerprints above which the pictures are one


@dataclass
class Audit:
    """What a split's readable pairs hold."""

    pairs: list[Pair] = field(default_factory=list)
    encodings: Counter[str] = field(default_factory=Counter)
    object_shares: list[float] = field(default_factory=list)
    fingerprints: list[np.ndarray] = field(default_factory=list)


def audit(pairing: Pairing, workers: int) -> Audit:
    """Reads every file. Those that fail are added to the pairing's errors."""
    result = Audit()
    outcomes = tqdm(
        ordered_map(_inspect, pairing.pairs, workers),
        total=len(pairing.pairs),
        unit="pair",
        leave=False,
        disable=None,
    )
    for pair, outcome in zip(pairing.pairs, outcomes, strict=True):
        if isinstance(outcome, list):
            for fault in outcome:
                pairing.error("Unreadable files", fault)
            continue
        encoding, share, picture = outcome
        result.pairs.append(pair)
        result.encodings[encoding] += 1
        result.object_shares.append(share)
        result.fingerprints.append(picture)
    return result


def _inspect(pair: Pair) -> tuple[str, float, np.ndarray] | list[str]:
    faults = []
    try:
        picture = fingerprint(read_image(pair.image))
    except InputError as error:
        faults.append(str(error))
    try:
        mask, encoding = read_mask(pair.mask)
    except InputError as error:
        faults.append(str(error))
    return faults or (encoding, np.count_nonzero(mask) / mask.size, picture)


def fingerprint(rgb: np.ndarray) -> np.ndarray:
    """A small unit-length image that survives re-encoding, resizing and changes of brightness."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    small = cv2.resize(grey, (PRINT_SIDE,) * 2, interpolation=cv2.INTER_AREA).astype(np.float32)
    # Without the broad light and shade, which any two landscapes or endoscope frames share.
    detail = small - cv2.GaussianBlur(small, (0, 0), 2)
    return detail / max(float(np.linalg.norm(detail)), 1.0)


def copies(train: Audit, test: Audit) -> Iterator[tuple[Pair, Pair]]:
    """Each test pair whose image is, or mirrors, a training image, with that training pair."""
    if not train.pairs:
        return
    known = np.reshape(train.fingerprints, (len(train.pairs), -1)).T
    for start in range(0, len(test.pairs), 256):
        block = np.stack(test.fingerprints[start : start + 256])
        likeness = np.maximum(
            *(x.reshape(len(block), -1) @ known for x in (block, block[..., ::-1]))
        )
        for i in np.flatnonzero(likeness.max(axis=1) > SAME_PICTURE):
            yield test.pairs[start + i], train.pairs[likeness[i].argmax()]
