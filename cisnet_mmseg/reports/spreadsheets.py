"""CSV in which users' text stays text."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from ..errors import printable


def csv_lines(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """Yields the heading's line, and then each row's."""
    for row in chain([heading], rows):
        line = io.StringIO()
        csv.writer(line, lineterminator="\n").writerow(map(_inert, row))
        yield line.getvalue()


def _inert(cell: object) -> object:
    """Keeps a spreadsheet from running a name as a formula."""
    if not isinstance(cell, str):
        return cell
    return ("'" if cell.lstrip().startswith(("=", "+", "-", "@")) else "") + printable(cell)
