"""The rule by which each mask of a folder becomes labels."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from .mask_contents import (
    NO_BACKGROUND,
    VOC_VOID,
    Contents,
    Kind,
    black_border,
    contents_of,
    soft_object,
)
from .mask_files import DARK, LIGHT, MaskFile, decode_mask
from .mask_values import IGNORE, MaskValues

LEAST_BLACK = 0.25  # the share of their borders that masks in colour must have in black
NOT_ON_BLACK = "it is in colour, and its background is not black"
FRINGE = 112  # the brightest of the greys that CVC-ClinicDB has in its backgrounds
_WITH_255 = (Kind.CLASSES_AND_255, Kind.GREYS_AND_255)


@dataclass(frozen=True)
class MaskRule:
    """How every mask of a folder is read. A mask that contradicts it is refused by name."""

    #: What 255 is: "object", "ignored", "id" among larger ids, "published" for the object of a
    #: known set whatever else a mask holds, or "" if no mask that was looked at has it
    white: str = ""
    kinds: frozenset[Kind] = frozenset()  #: those of the masks that were looked at
    objects: frozenset[int] = frozenset()  #: the values that they had beside a background of 0
    on_black: bool = False  #: those in colour, taken together, were on a black background
    named: MaskValues = MaskValues()  # noqa: RUF009 (it is frozen)

    def __str__(self) -> str:
        if self.named:
            return str(self.named)
        if self.kinds == {Kind.WHITE}:
            return "white on black; above 128 is object"
        ignored = ", and 255 is ignored" if self.white == "ignored" else ""
        soft = "; soft edges are cut at half their height" if Kind.SOFT in self.kinds else ""
        return f"all but 0 or black is object{ignored}{soft}"

    def read(self, file: str) -> np.ndarray:
        """Reads a mask as (H, W) uint8 labels: 0, 1 for the object, and ``IGNORE``."""
        mask = decode_mask(file)
        if self.named.object or self.named.background:
            return self.named.labels(mask)
        found = contents_of(mask)
        if mask.form == "colours" and not self.on_black and black_border(found.plane) < LEAST_BLACK:
            raise unclear(describe_mask(mask, found.values), NOT_ON_BLACK)
        labels = self._unless_ignored(mask) if self.named else self._labels(mask, found)
        if isinstance(labels, str):
            raise unclear(describe_mask(mask, found.values), labels)
        return labels.view(np.uint8)

    def fault(self, kind: Kind, values: frozenset[int]) -> str | None:
        """Says why a mask of flat values cannot be read by this rule, if it cannot."""
        if min(values) < 0:
            return "it has negative values"
        if 0 not in values and len(values) > 1 and not values <= self.objects:
            return NO_BACKGROUND
        if kind is Kind.WHITE and Kind.CLASSES in self.kinds and not self.white:
            return "the folder's other masks hold class indices, so 255 may be 'ignore'"
        if kind in (Kind.CLASSES, Kind.CLASSES_AND_255) and self.white == "object":
            return "it holds class indices, but the folder's other masks are 0 and 255"
        if kind in _WITH_255 and self.white == "published":
            return "it has both 1 and 255, so 255 may be object or 'ignore'"
        is_index = self.white == "ignored" and max(values - {255}, default=0) < LIGHT
        if kind is Kind.GREYS_AND_255 and not is_index and self.white != "id":
            return "its greys may be object, background or 'ignore', and so may 255"
        return None

    def _unless_ignored(self, mask: MaskFile) -> np.ndarray | str:
        labels = self.named.labels(mask)
        held = mask.colours if mask.form == "colours" and mask.colours is not None else mask.plane
        if labels.all() and len(rest := held[labels == 1]) and (rest != rest[0]).any():
            return NO_BACKGROUND
        return labels

    def _labels(self, mask: MaskFile, found: Contents) -> np.ndarray | str:
        plane, values, kind = found
        is_white = mask.form == "numbers" and 128 < max(values) <= 255
        has_class_1 = kind is Kind.CLASSES_AND_255 and 1 in values
        if self.white == "published" and is_white and kind is not Kind.WHITE and not has_class_1:
            return soft_object(plane, mask.lossy, FRINGE)
        if kind is Kind.SOFT and self.white == "ignored" and 255 in values and not mask.lossy:
            are_thin_classes = max(values - {255}) <= DARK
            kind = Kind.CLASSES_AND_255 if are_thin_classes else Kind.GREYS_AND_255
        if kind is Kind.SOFT:
            return soft_object(plane, mask.lossy)
        if fault := self.fault(kind, values):
            return fault
        labels = (plane > 0).view(np.uint8)
        if self.white != "id" and (
            kind in _WITH_255 or (kind, self.white) == (Kind.WHITE, "ignored")
        ):
            labels[plane == 255] = IGNORE
        if mask.form == "colours" and VOC_VOID in values:
            labels[self.named.find((f"#{VOC_VOID:x}",), mask)] = IGNORE
        return labels


def describe_mask(mask: MaskFile, values: Collection[int]) -> str:
    """Names a mask's file and its values."""
    texts = [f"#{value:06x}" if mask.form == "colours" else str(value) for value in sorted(values)]
    if texts and mask.lossy:
        return f"{mask.path} (values from {texts[0]} to {texts[-1]})"
    if len(texts) > 8:
        return f"{mask.path} ({len(texts):,} values from {texts[0]} to {texts[-1]})"
    return f"{mask.path} (values {', '.join(texts)})" if texts else f"{mask.path} (many colours)"


def unclear(mask: str, cause: str) -> InputError:
    """Builds the refusal of an ambiguous mask, with the flags that settle it."""
    return InputError(
        f"Cannot tell the object in {mask}: {cause}. Name the values or colours with "
        "--object-values, --background-values or --ignore-values, or save the mask as a PNG with "
        "0 for the background and 255 for the object."
    )
