"""What a model costs to run, as ``cisnet cost`` writes it and a table shows it."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from .spreadsheets import csv_lines, read_table


class Cost(NamedTuple):
    """Of one look at one image. A user's own file may leave any figure out."""

    parameters: float | None  #: in all, those of a frozen backbone included
    trained: float | None
    macs: float | None
    images_per_second: float | None

    def cells(self) -> list[str]:
        """The cells under ``COST_HEADING``."""
        units = zip(self, (1e6, 1e6, 1e9, 1), strict=True)
        return ["-" if x is None else f"{x / unit:.{1 + (x < 10 * unit)}f}" for x, unit in units]


COST_HEADING = ["Params (M)", "Trained (M)", "MACs (G)", "Images/s"]
COST_PATTERN = b"method,parameters,trained,macs,images_per_second,setting\n"


def costs_csv(costs: Mapping[str, tuple[Cost, str]]) -> str:
    """One row for each method, with the setting in which it was timed."""
    rows = ([method, *cost, setting] for method, (cost, setting) in costs.items())
    return "".join(csv_lines(["method", *Cost._fields, "setting"], rows))


def read_costs(path: Path) -> dict[str, Cost]:
    """Reads what :func:`costs_csv` wrote, with any rows that were added to it."""
    rows = read_table(path, ["method"], [*Cost._fields, "setting"])
    return {row["method"]: Cost(*map(row.number, Cost._fields)) for row in rows}
