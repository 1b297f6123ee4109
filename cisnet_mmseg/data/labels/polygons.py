"""What the three formats of polygons share: limits, classes and the refusal of boxes."""

import json
import unicodedata
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...errors import InputError, listing
from ...io.mask_values import IGNORE
from ...io.pictures import Header
from ...process import MAX_PIXELS
from ..pairs import Pairing, Source
from .outlines import Outlines, Shape
from .source import Entry, LabelSource

MOST_BYTES = 2 * 10**9
BOX = Shape("box")
#: LabelMe's names, which its exports keep, and the labels that they paint
_SPECIAL = {"__ignore__": IGNORE, "_background_": 0}
_BOXES = (
    "Boxes are not masks. Export the objects' outlines as polygons, or pick the classes that have "
    "outlines with --classes."
)


class Annotation(NamedTuple):
    """What a file says of one image."""

    file: str
    shape: tuple[int, int] | None
    shapes: list[tuple[str, Shape]]  #: each with its class


class PolygonSource(LabelSource):
    """Labels that are drawn from outlines, each of which has a class."""

    format: str

    def __init__(self, source: Source) -> None:
        if source.options.values:
            raise InputError(
                f"{source.masks} holds {self.format} labels, which have no pixel values. Pick the "
                "objects with --classes."
            )
        self.source = source
        self.names: dict[str, str] = {}  #: each class's name, where shapes give it by number
        self._found: dict[str, Annotation | InputError] = {}

    @abstractmethod
    def parse(self, key: str) -> Annotation:
        """Reads one image's shapes. Any error that :func:`parsing` knows may come out of it."""

    def prepare(self, keys: Sequence[str], findings: Pairing) -> str:
        wanted = {_plain(name): name for name in self.source.options.classes}
        known = {*self.names, *self.names.values()}
        counts: Counter[str] = Counter()
        kinds: Counter[str] = Counter()
        for key in keys:
            try:
                with parsing(self.describe(key), self.format):
                    found = self.parse(key)
            except InputError as error:
                self._found[key] = error
                continue
            kept = []
            for label, shape in found.shapes:
                name = self.names.get(label, label)
                known.add(name)
                if name in _SPECIAL and name not in wanted:
                    kept.append((name, shape._replace(value=_SPECIAL[name])))
                elif not wanted or wanted.keys() & {_plain(label), _plain(name)}:
                    kept.append((name, shape))
                    counts[name] += 1
                    kinds[shape.kind] += 1
            self._found[key] = found._replace(shapes=kept)
        unknown = [wanted[key] for key in wanted.keys() - set(map(_plain, known))]
        if unknown and (known or not self._found):
            names = sorted(known - self.names.keys()) or sorted(known)
            raise InputError(
                f"{self.source.masks} has no class {', '.join(map(repr, sorted(unknown)))}. "
                f"Give --classes some of these:{listing(map(repr, names), 100)}"
            )
        if kinds and kinds.keys() <= {BOX.kind, "rectangle"}:
            raise InputError(f"{self.source.masks} holds only boxes. {_BOXES}")
        for kind in sorted(kinds.keys() & {"rectangle", "line", "linestrip", "point"}):
            findings.note(
                "Shapes that are no outlines, drawn as LabelMe does", f"{kinds[kind]:,} x {kind}"
            )
        classes = ", ".join(f"{name!r} ({count:,})" for name, count in counts.most_common(10))
        more = f" and {len(counts) - 10:,} more classes" * (len(counts) > 10)
        return f"Labels: {self.format}; the objects are {classes or 'none'}{more}"

    def entry(self, key: str, image: Header | None) -> Entry:
        if isinstance(found := self._found.pop(key), InputError):
            raise found
        if boxed := sorted({name for name, shape in found.shapes if shape == BOX}):
            raise InputError(f"{self.describe(key)} has a bare box for {boxed[0]!r}. {_BOXES}")
        shapes = tuple(shape for _, shape in found.shapes if shape.kind != BOX.kind)
        outlines = Outlines(found.shape or (image and image.shape) or None, shapes)
        with parsing(self.describe(key), self.format):
            outlines.check()
        return Entry(found.file, outlines, Header(found.shape, 1) if found.shape else None)


@lru_cache(maxsize=4096)
def _plain(name: str) -> str:
    """A class's name, however the person who labelled happened to type it."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


@contextmanager
def parsing(name: object, kind: str) -> Iterator[None]:
    """Turns what a malformed file causes inside it into an :class:`InputError` that names it."""
    try:
        yield
    except InputError:
        raise
    except UnicodeDecodeError:
        raise InputError(f"{name} is not in UTF-8. Save it in that encoding.") from None
    except KeyError as error:
        raise InputError(f"{name} is no {kind} file: it lacks {error}. Export it again.") from None
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        cause = str(error)[:200]
        raise InputError(
            f"Cannot read {name} as {kind}: {cause}. Mend it, or export it again."
        ) from None


def read_within(path: Path, most: int) -> bytes:
    """Reads a label file of at most ``most`` bytes."""
    try:
        if not path.is_file():
            raise InputError(f"{path} is not a plain file. Replace it.")
        if path.stat().st_size > most:
            raise InputError(f"{path} is past the limit of {most // 10**6:,} MB. Split it.")
        return path.read_bytes()
    except PermissionError:
        raise InputError(f"Cannot read {path}. Check its permissions.") from None


def read_json(path: Path, most: int = MOST_BYTES) -> Any:
    """Parses a JSON file of at most ``most`` bytes."""
    with parsing(path, "JSON"):
        return json.loads(read_within(path, most))


def claimed_shape(height: Any, width: Any) -> tuple[int, int] | None:
    """Checks the image size that a file states. None if it states none."""
    if not height and not width:
        return None
    shape = int(float(height)), int(float(width))
    if min(shape) < 1 or shape[0] * shape[1] > MAX_PIXELS or max(shape) > 10**5:
        raise ValueError(
            f"it claims an image of {shape[1]} x {shape[0]}, and the limits are "
            f"{MAX_PIXELS // 10**6} megapixels and 100,000 pixels a side"
        )
    return shape


def as_points(numbers: Any, least: int) -> bytes:
    """Packs a list of x, y numbers or pairs, of at least ``least`` points, for a :class:`Shape`."""
    xy = np.array(numbers, float)
    if xy.shape[1:] not in ((), (2,)) or xy.size % 2 or not np.isfinite(xy).all():
        raise ValueError("a shape's points are not pairs of numbers")
    if xy.size < 2 * least:
        raise ValueError(f"a shape has fewer than the {least} points that it needs")
    return xy.tobytes()
