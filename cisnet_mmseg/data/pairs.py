"""An image with its mask, and what a search for such pairs found."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import InputError, listing
from ..io.masks import read_mask
from ..io.orientation import orient

LEAVE_OUT = (
    "To go on without a pair, name it: --exclude NAME ... (`exclude` in a data set's config)."
)


@dataclass(frozen=True)
class Source:
    """Where one split of one set lies."""

    images: Path | None  #: None where only the masks were kept, which is enough for scoring
    masks: Path
    layout: str = "two folders"
    #: A pattern that the start of each name matches. Other files are not of this set.
    names: str = ""
    rename: tuple[str, str] = ("(?i)[_-](mask|gt)$", "")  #: turns a mask's name into its image's
    siblings: tuple[Path, ...] = ()  #: other image folders whose masks are in ``masks`` too

    @property
    def folder(self) -> Path:
        """The folder whose files say what the split holds."""
        return self.images or self.masks


class Pair(NamedTuple):
    """An image and its mask."""

    name: str
    image: str
    mask: str
    #: The image's EXIF orientation, if the mask was drawn on its stored, unturned pixels.
    mask_orientation: int = 1

    def read_mask(self) -> np.ndarray:
        """The mask at its own size, turned to match the displayed image."""
        return orient(read_mask(self.mask).pixels, self.mask_orientation)


@dataclass
class Pairing:
    """The usable pairs of a source, and what there is to say about its other files."""

    pairs: list[Pair] = field(default_factory=list)
    errors: dict[str, list[str]] = field(default_factory=dict)
    notes: dict[str, list[str]] = field(default_factory=dict)

    def error(self, heading: str, item: object) -> None:
        self.errors.setdefault(heading, []).append(str(item))

    def note(self, heading: str, item: object) -> None:
        self.notes.setdefault(heading, []).append(str(item))

    def checked(self) -> list[Pair]:
        """The pairs, provided that nothing is wrong."""
        if self.errors:
            raise InputError("\n".join([*describe(self.errors), LEAVE_OUT]))
        return self.pairs


def describe(findings: dict[str, list[str]], most: int = 20) -> list[str]:
    """One paragraph for each kind of error or note."""
    return [
        f"{heading} ({len(items):,}):{listing(items, most)}" for heading, items in findings.items()
    ]
