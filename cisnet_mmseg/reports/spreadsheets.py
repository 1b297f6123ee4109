"""Reads users' CSV files, and writes CSV in which their text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from ..errors import InputError, printable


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


class Row(dict[str, str]):
    """A line's cells by column, which knows its place for the sake of errors."""

    place = ""

    def fault(self, cause: str) -> InputError:
        return InputError(f"{self.place}: {cause}.")

    def number(self, column: str) -> float | None:
        """Gives None for an empty cell or a dash."""
        if (text := self.get(column, "")) in ("", "-", "\N{EN DASH}", "\N{EM DASH}"):
            return None
        if not re.fullmatch(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?", text):
            raise self.fault(f"{column} is {text!r}. Write a plain number with a decimal point")
        return float(text)


def read_table(path: Path, needed: Sequence[str], optional: Sequence[str]) -> list[Row]:
    """Reads a CSV file whose first line names its columns, in any order and any case."""
    remedy = "Save it as CSV in UTF-8, with commas between the cells."
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            reader = csv.reader(file, skipinitialspace=True)
            lines = [(reader.line_num, [" ".join(x.split()) for x in cells]) for cells in reader]
    except (UnicodeError, csv.Error, OSError) as error:
        raise InputError(f"Cannot read {path}: {error}. {remedy}") from error
    lines = [line for line in lines if any(line[1])]
    known = {name.lower(): name for name in (*needed, *optional)}
    heading = [known.get(x.lower(), x) for x in lines[0][1]] if lines else []
    columns = list(filter(None, heading))
    if not {*needed} <= {*columns} <= {*known.values()} or len({*columns}) < len(columns):
        raise InputError(
            f"{path} has the columns {columns}. It needs {', '.join(needed)}, and may have "
            f"{', '.join(optional)}, each once. {remedy}"
        )
    rows = []
    for number, cells in lines[1:]:
        rows.append(row := Row(zip(heading, cells, strict=False)))
        row.place = f"{path}, line {number}"
        if any(cells[len(heading) :]) or row.get(""):
            raise row.fault("it has more cells than there are columns. Put any comma inside quotes")
        if empty := [name for name in needed if not row.get(name)]:
            raise row.fault(f"its {empty[0]} is missing. Add it")
    if not rows:
        raise InputError(f"{path} has no rows below its heading. Add them.")
    return rows
