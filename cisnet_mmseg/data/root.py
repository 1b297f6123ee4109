"""Finds the known sets under a data root."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from ..errors import InputError, listing
from ..io.folders import list_pictures, subfolders, walk
from .layouts import COUNTS, IMAGES, LAYOUTS, MASKS, WHOLE, Layout
from .own_layouts import own_layouts
from .pairing import pair_up
from .pairs import LabelOptions, Pairing, Source
from .splits import hold_out

DEPTH = 6  # folders below the root in which sets are looked for
TEST_SHARE = 0.2


@dataclass
class Split:
    """One split of one set as it was found."""

    set: str
    source: Source
    pairing: Pairing
    summary: str  #: one line: the count beside the official one, the folder and the layout


class DataRoot:
    """A folder under which data sets were unpacked, at any depth and in any known layout."""

    def __init__(self, path: str | os.PathLike[str], options: LabelOptions | None = None) -> None:
        self.path = Path(path).expanduser()
        self.options = options or LabelOptions()
        if self.options.empty:
            raise InputError("--empty adds to your own folders. Give --images and --masks too.")
        self._names = cache(lambda folder: list(list_pictures(folder).pictures))
        self.own = own_layouts(self.path, self.options)

    @cached_property
    def _folders(self) -> list[tuple[Path, str]]:
        """Each folder, and its path from the root's own name on, for the patterns."""
        found = []
        top = Path(os.path.abspath(self.path))  # noqa: PTH100 (a link keeps the name it was given)
        for parent, children, _ in walk(self.path):
            parts = parent.relative_to(self.path).parts
            if children:
                found.append((parent, "/".join([top.parent.name, top.name, *parts])))
            if len(parts) >= DEPTH:
                children.clear()
        return found

    def load(
        self, name: str, split: str, exclude: Collection[str] = (), masks_suffice: bool = False
    ) -> Split | None:
        """The split, or None if it is not there. Of several copies, the most complete is taken.

        A set with no split of its own gives a fixed fifth as ``test`` and the rest as ``train``.
        """
        stored = self._stored(name, split)
        official = COUNTS.get(name, {}).get(stored, 0)
        copies: dict[Path, tuple[Source, int]] = {}
        if source := self.own.get(name, {}).get(split):
            copies[source.folder] = source, len(self._names(source.folder))
        for layout in self._layouts(name, stored):
            for source, count in self._match(layout, masks_suffice):
                copies.setdefault(source.folder, (source, count))
        if not copies:
            return None
        ranked = sorted(
            copies.values(),
            key=lambda c: (not c[0].images, abs(c[1] - official) if official else 0),
        )
        source, count = ranked[0]
        pairing = pair_up(source, exclude)
        if stored == "test" and 0 < official < len(pairing.pairs):
            pairing.error(
                f"More than the {official:,} official test images, so training images may be "
                "among them; to use them all, name the two folders instead of the data root",
                source.folder,
            )
        for other, _ in ranked[1:]:
            pairing.note("Other copies, not used", other.folder)

        summary = f"{name} {split}: "
        if stored == WHOLE and split != WHOLE and pairing.pairs:
            pairing.pairs = hold_out(pairing.pairs, TEST_SHARE, "test")[split == "test"]
            summary += f"{len(pairing.pairs):,} of "
        summary += f"{count:,} images" + (f" (official: {official:,})" if official else "")
        summary += f" in {source.folder}, layout {source.layout}"
        if others := len(self._names(source.folder)) - count:
            summary += f"; {others:,} more there are not {name}'s by their names"
        return Split(name, source, pairing, summary)

    def expected(self, name: str, split: str) -> str:
        """Says where a missing split was looked for."""
        examples = [layout.example for layout in self._layouts(name, self._stored(name, split))]
        if not examples:
            return f"{name} has no {split} split."
        absent = "" if self.path.is_dir() else ", which does not exist"
        return (
            f"{name} ({split}) is not under {self.path}{absent}. Expected, at any depth, one of:"
            + listing(dict.fromkeys(examples))
        )

    @staticmethod
    def _stored(name: str, split: str) -> str:
        return WHOLE if WHOLE in COUNTS.get(name, {}) and split != "val" else split

    def _layouts(self, name: str, split: str) -> list[Layout]:
        if name in COUNTS or name in self.own:
            return [row for row in LAYOUTS if (row.set, row.split) == (name, split)]
        # Any other name is a set of the user's own, with the splits that its folders give it.
        own = re.escape(name)
        rows = [Layout(name, split, f"{name}/{split}/{{images,masks}}", f"{own}/{split}")]
        if split == "test":
            rows.append(Layout(name, split, f"{name}/{{images,masks}}", own, IMAGES, MASKS))
        return [row._replace(quirk=None) for row in rows]

    def _match(self, layout: Layout, masks_suffice: bool) -> list[tuple[Source, int]]:
        found = []
        ends = re.compile(f"(^|/)({layout.folder})$", re.IGNORECASE).search
        for folder in (folder for folder, path in self._folders if ends(path)):
            images, masks = _follow(folder, layout.images), _follow(folder, layout.masks)
            if masks is None or (images is None and (layout.shared_masks or not masks_suffice)):
                continue
            if images and not layout.shared_masks and _follow(images, "train|test"):
                continue  # both splits are in there
            names = self._names(images or masks)
            count = sum(bool(re.match(layout.names, name.rpartition("/")[2])) for name in names)
            if count and any(
                re.search(layout.mask_names, name) for name in self._names(masks) or [""]
            ):
                source = Source(
                    images,
                    masks,
                    layout.example,
                    layout.names,
                    quirk=layout.quirk,
                    options=self.options,
                )
                if layout.rename:
                    source = replace(source, rename=layout.rename)
                if images and layout.shared_masks:
                    source = replace(source, siblings=tuple(subfolders(images.parent)))
                found.append((source, count))
        return found


def _follow(folder: Path, routes: str) -> Path | None:
    """The end of the first route that exists. ``;`` parts routes and ``/`` their steps."""
    for route in routes.split(";"):
        here: Path | None = folder
        for step in route.split("/"):
            matches = (
                (c for c in subfolders(here) if re.fullmatch(step, c.name, re.I)) if here else ()
            )
            here = next(iter(matches), None)
        if here:
            return here
    return None
