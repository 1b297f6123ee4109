"""Chooses the rule for a folder's masks, once, from the values that they hold."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from ..errors import InputError
from . import StrPath
from .mask_contents import Kind, black_border, contents_of
from .mask_files import LIGHT, MaskFile, decode_mask
from .mask_rule import LEAST_BLACK, NOT_ON_BLACK, MaskRule, describe_mask, unclear
from .mask_values import MaskValues

#: A rule is chosen from this many masks that are not blank, or from ``FEW`` of 0/255 in a row.
SAMPLE, FEW = 64, 16
MOST_LOOKED_AT = 512  # in a folder of mostly blank masks


class _Seen(NamedTuple):
    """What is kept of each mask in the sample."""

    name: str  #: with its values, for messages
    kind: Kind
    form: str
    values: frozenset[int]  #: empty for soft edges
    black_border: float | None  #: None unless it is in colour


def choose_rule(
    files: Sequence[str],
    named: MaskValues = MaskValues(),  # noqa: B008 (it is frozen)
    quirk: MaskValues | None = None,
) -> MaskRule:
    """Chooses the rule for a folder's masks. Raises :class:`InputError` if they are ambiguous.

    Args:
        named: What the user says of the values. It comes before everything else.
        quirk: A known set's own values, which hold unless the set was saved anew without them.
    """
    sample: list[_Seen] = []
    for mask in _not_blank(files):
        if quirk and not named and np.ptp(quirk.labels(mask)):
            return MaskRule(named=quirk)
        sample.append(_look_at(mask))
        if len(sample) == SAMPLE or [seen.kind for seen in sample] == [Kind.WHITE] * FEW:
            break

    borders = [seen.black_border for seen in sample if seen.black_border is not None]
    on_black = bool(borders) and sum(borders) >= LEAST_BLACK * len(borders)
    white = _meaning_of_255(sample)
    if named:
        named = _with_255_ignored(named) if white == "ignored" else named
        if sample and not _divides_any(named, files):
            raise InputError(
                f"No mask has both object and background by this rule: {named}. One of the masks "
                f"is {sample[0].name}. Name values that they have."
            )
        return MaskRule(on_black=on_black, named=named)
    if len(borders) > len(sample) / 2 and not on_black:
        raise unclear(
            min(seen.name for seen in sample if seen.black_border is not None), NOT_ON_BLACK
        )

    objects = {value for seen in sample if 0 in seen.values for value in seen.values} - {0}
    kinds = {seen.kind: seen.name for seen in sample}
    rule = MaskRule(white, frozenset(kinds), frozenset(sorted(objects)[:256]), on_black)
    if quirk is not None:
        return replace(rule, white="published")
    if white == "unclear":
        classes = kinds.get(Kind.CLASSES_AND_255) or kinds.get(Kind.CLASSES) or kinds[Kind.IDS]
        raise unclear(kinds[Kind.WHITE], f"{classes} holds class indices, so 255 may be 'ignore'")
    faults = [seen.values and rule.fault(seen.kind, seen.values) for seen in sample]
    if faults and all(faults):
        raise unclear(sample[0].name, str(faults[0]))
    return rule


def read_mask(path: StrPath) -> np.ndarray:
    """Reads a lone mask as (H, W) uint8 labels, by the rule that its own values give."""
    return choose_rule([str(path)]).read(str(path))


def resize_mask(mask: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """A uint8 mask at (height, width), by nearest pixel centre."""
    if mask.shape == shape[:2]:
        return mask
    return cv2.resize(mask, (shape[1], shape[0]), interpolation=cv2.INTER_NEAREST_EXACT)


def _not_blank(files: Sequence[str]) -> Iterator[MaskFile]:
    """Masks from all over the folder, the same each time."""
    for file in random.Random(0).sample(files, min(len(files), MOST_LOOKED_AT)):
        with suppress(InputError):  # reading it for its labels names the fault
            if (mask := decode_mask(file)).plane.any():
                yield mask


def _look_at(mask: MaskFile) -> _Seen:
    plane, values, kind = contents_of(mask)
    name = describe_mask(mask, values)
    border = black_border(plane) if mask.form == "colours" else None
    if kind is Kind.SOFT:
        is_white = mask.form == "numbers" and max(values) >= LIGHT
        return _Seen(name, Kind.WHITE if is_white else kind, mask.form, frozenset(), border)
    return _Seen(name, kind, mask.form, values, border)


def _meaning_of_255(sample: list[_Seen]) -> str:
    count = Counter(seen.kind for seen in sample)
    numbers = {value for seen in sample if seen.black_border is None for value in seen.values}
    if max(numbers, default=0) > 255:
        return "id"
    beside_classes = count[Kind.CLASSES_AND_255]
    # Values past 31 are class indices too if the folder's count up from 1, with few gaps.
    if (indices := numbers - {0, 255}) and 3 < max(indices) < min(LIGHT, 2 * len(indices)):
        beside_classes += count[Kind.GREYS_AND_255]
    if beside_classes and beside_classes + count[Kind.CLASSES] >= count[Kind.WHITE]:
        return "ignored"
    if not count[Kind.WHITE]:
        return ""
    in_palettes = {Kind.WHITE, Kind.IDS} <= {seen.kind for seen in sample if seen.form == "indices"}
    has_classes = count[Kind.CLASSES] or count[Kind.CLASSES_AND_255] or in_palettes
    return "unclear" if has_classes else "object"


def _divides_any(named: MaskValues, files: Sequence[str]) -> bool:
    for file in files:
        with suppress(InputError):
            labels = named.labels(decode_mask(file))
            if (labels == 1).any() and not labels.all():
                return True
    return False


def _with_255_ignored(named: MaskValues) -> MaskValues:
    """Picking some of the classes leaves 255 ignored, unless it is given another meaning."""
    only_255 = MaskFile("", np.full((1, 1), 255, np.uint8))
    if named.find((*named.object, *named.background, *named.ignore), only_255).any():
        return named
    return replace(named, ignore=(*named.ignore, "255"))
