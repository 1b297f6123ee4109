"""The files that scores can be written to."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ..io.atomic import write_atomically
from .data import curves_csv, intervals_csv, per_image_csv, scores_json
from .html import html_report
from .paper import latex, markdown
from .summary import Summary


class Format(NamedTuple):
    """A kind of output."""

    file_name: str  #: its name in a report folder
    render: Callable[[Summary], str]
    about: str

    def write(self, summary: Summary, path: Path) -> None:
        write_atomically(path, self.render(summary).encode())


FORMATS = {
    "json": Format("scores.json", scores_json, "{method: {set: {key: value}}}"),
    "csv": Format("per_image.csv", per_image_csv, "each image's scores"),
    "intervals": Format("intervals.csv", intervals_csv, "intervals and paired differences, as CSV"),
    "curves": Format("curves.csv", curves_csv, "the curves, as CSV"),
    "markdown": Format("table.md", markdown, "a Markdown table"),
    "latex": Format("table.tex", latex, "a LaTeX table"),
    "html": Format("report.html", html_report, "a self-contained report"),
}


def write_report(summary: Summary, folder: Path) -> None:
    """Writes every format."""
    for form in FORMATS.values():
        form.write(summary, folder / form.file_name)
