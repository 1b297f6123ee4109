"""Tables for the terminal and the log."""

from collections.abc import Sequence

from ..errors import printable
from .summary import DETECTION_HEADING, Summary


def score_table(summary: Summary) -> str:
    """One row for each set and method, and a second table for the sets with empty images."""
    rows = [
        [name, method, _count(summary, name, method), *map(str, summary.cells(name, method))]
        for name in summary.sets
        for method in summary.methods
        if summary.figures(name, method)
    ]
    text = _by_method([["Set", "Method", "Images", *summary.measures], *rows], summary)
    text += "".join(f"\n{printable(note)}" for note in summary.notes())
    if rows := list(summary.detections()):
        text += "\n\nFrom unstretched maps, at a probability of 0.5\n"
        text += _by_method([DETECTION_HEADING, *rows], summary)
    return text


def _count(summary: Summary, name: str, method: str) -> str:
    if method in summary.quoted:
        return "quoted"
    scores = summary.results[method][name]
    return f"{len(scores.pairs):,}" + f" x {scores.seeds}" * (scores.seeds > 1)


def _by_method(rows: list[list[str]], summary: Summary) -> str:
    if list(summary.results) == [""]:  # a test run has one model, which needs no name
        return align([[row[0], *row[2:]] for row in rows], left=1)
    return align(rows, left=2)


def interval_tables(summary: Summary) -> str:
    """The confidence intervals and, for several methods, the paired differences."""
    rows = [
        [name, method, *(summary.span(scores.interval(key)) for key in summary.measures)]
        for name, method, scores in summary.rows()
    ]
    seeded = ", with the luck of training" * any(x.seeds > 1 for *_, x in summary.rows())
    text = f"95% bootstrap intervals{seeded}\n"
    text += align([["Set", "Method", *summary.measures], *rows], left=2)
    if gaps := [
        [name, f"{method} - {baseline}", *map(summary.gap, intervals)]
        for name, method, baseline, intervals in summary.differences()
    ]:
        text += "\n\nPaired differences (* where the interval excludes 0)\n"
        text += align([["Set", "Methods", *summary.measures], *gaps], left=len(gaps[0]))
    return text


def align(rows: Sequence[Sequence[str]], left: int) -> str:
    """Columns under a ruled heading, the first ``left`` of them flush left."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(
        "  ".join(
            cell.ljust(width) if i < left else cell.rjust(width)
            for i, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in cells
    )
