"""An image with its labels, and what a search for such pairs found."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from ..errors import InputError, listing
from ..io.folders import PICTURE_SUFFIXES
from ..io.mask_rule import MaskRule
from ..io.mask_values import MaskValues
from ..io.orientation import orient

LEAVE_OUT = (
    "To go on without a pair, name it: --exclude NAME ... (`exclude` in a data set's config)."
)
NO_OBJECTS = (
    "No label has an object in it, so there is nothing to learn. Check --masks, and any --classes."
)
MASK_ENDING = ("(?i)[_-](mask|gt)$", "")


@dataclass(frozen=True)
class LabelOptions:
    """What a user says about the labels."""

    classes: tuple[str, ...] = ()  #: the classes that are object; all of them by default
    values: MaskValues = MaskValues()  # noqa: RUF009 (it is frozen)
    empty: Path | None = None  #: a folder of more photos, with no object in them


@dataclass(frozen=True)
class Source:
    """Where one split of one set lies."""

    images: Path | None  #: None where only the labels were kept, which is enough for scoring
    masks: Path  #: a folder of mask images, LabelMe files or YOLO files, or a COCO file
    layout: str = "two folders"
    #: A pattern that the start of each name matches. Other files are not of this set.
    names: str = ""
    rename: tuple[str, str] = MASK_ENDING  #: turns a mask's name into its image's
    siblings: tuple[Path, ...] = ()  #: other image folders whose masks are in ``masks`` too
    quirk: MaskValues | None = None  #: as in a known set's layout
    options: LabelOptions = LabelOptions()

    @property
    def folder(self) -> Path:
        """The folder whose files say what the split holds."""
        return self.images or self.masks


class Label(Protocol):
    """Gives one image's labels. It is small and hashable, since each sample carries its own."""

    def read(self, file: str) -> np.ndarray:
        """Returns (H, W) uint8: 0 for background, 1 for the object and 255 for "ignore"."""


class Pair(NamedTuple):
    """An image and its labels."""

    name: str
    image: str  #: the same as ``mask`` where there are only labels
    mask: str  #: the file of its labels; empty for an image that has none since it has no object
    #: The image's EXIF orientation, if the mask was drawn on its stored, unturned pixels.
    mask_orientation: int = 1
    label: Label = MaskRule()

    @property
    def pictures(self) -> list[str]:
        """Its image files, beside which nothing should be written."""
        return [f for f in (self.image, self.mask) if Path(f).suffix.lower() in PICTURE_SUFFIXES]

    def read_labels(self) -> np.ndarray:
        """Reads (H, W) labels of 0, 1 and 255, at their own size, turned as the image is shown."""
        return orient(self.label.read(self.mask), self.mask_orientation)

    def read_mask(self) -> np.ndarray:
        """Reads where the object is, as (H, W) booleans. Ignored pixels are not object."""
        return self.read_labels() == 1


@dataclass
class Pairing:
    """The usable pairs of a source, and what there is to say about its other files."""

    pairs: list[Pair] = field(default_factory=list)
    errors: dict[str, list[str]] = field(default_factory=dict)
    notes: dict[str, list[str]] = field(default_factory=dict)
    rule: str = ""  #: how the labels are read, in a line for the user
    unlisted_are_empty: bool = False  #: the labels' format leaves out the images with no object
    excluded: set[str] = field(default_factory=set)  #: the names in ``exclude`` that were found

    def error(self, heading: str, item: object) -> None:
        self.errors.setdefault(heading, []).append(str(item))

    def note(self, heading: str, item: object) -> None:
        self.notes.setdefault(heading, []).append(str(item))

    def checked(self) -> list[Pair]:
        """The pairs, provided that nothing is wrong."""
        if self.errors:
            raise InputError("\n".join([*describe(self.errors), LEAVE_OUT]))
        return self.pairs

    def remarks(self, most: int = 5) -> list[str]:
        """Gives the rule and the notes, as paragraphs."""
        return [self.rule] * bool(self.rule) + describe(self.notes, most)


def describe(findings: dict[str, list[str]], most: int = 20) -> list[str]:
    """One paragraph for each kind of error or note."""
    return [
        f"{heading} ({len(items):,}):{listing(items, most)}" for heading, items in findings.items()
    ]
