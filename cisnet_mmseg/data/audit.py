"""Decodes every pair of a split."""

from dataclasses import dataclass, field

import numpy as np
from tqdm import tqdm

from ..errors import InputError
from ..io.images import read_image
from ..io.mask_values import IGNORE
from ..parallel import ordered_map
from .pairs import Pair, Pairing


@dataclass
class Audit:
    """What a split's readable pairs hold."""

    pairs: list[Pair] = field(default_factory=list)
    object_shares: list[float] = field(default_factory=list)
    ignored_shares: list[float] = field(default_factory=list)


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
                pairing.error("Unusable files", fault)
            continue
        result.pairs.append(pair)
        result.object_shares.append(outcome[0])
        result.ignored_shares.append(outcome[1])
    return result


def _inspect(pair: Pair) -> tuple[float, float] | list[str]:
    faults = []
    try:
        read_image(pair.image)
    except InputError as error:
        faults.append(str(error))
    try:
        labels = pair.read_labels()
    except InputError as error:
        return [*faults, str(error)]
    found, ignored = (np.count_nonzero(labels == value) / labels.size for value in (1, IGNORE))
    return faults or (found, ignored)
