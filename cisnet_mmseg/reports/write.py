"""The files that scores can be written to."""

from collections.abc import Callable
from typing import NamedTuple

from ..io.outputs import OutputFolder
from .data import curves_csv, intervals_csv, per_image_csv, scores_json
from .html import html_report
from .paper import latex, markdown
from .summary import Summary


class Format(NamedTuple):
    """A kind of output."""

    file_name: str  #: its name in a report folder
    render: Callable[[Summary], str]
    about: str
    pattern: bytes  #: matches an earlier file of this kind, and no document that only holds one


FORMATS = {
    "json": Format(
        "scores.json",
        scores_json,
        "{method: {set: {key: value}}}",
        rb'(\{\s*"[^\n]*":\s*){2}\{\s*"S":',
    ),
    "csv": Format(
        "per_image.csv", per_image_csv, "each image's scores", rb"method,set,image,object_share,"
    ),
    "intervals": Format(
        "intervals.csv",
        intervals_csv,
        "intervals and paired differences, as CSV",
        rb"method,minus,set,measure,",
    ),
    "curves": Format("curves.csv", curves_csv, "the curves, as CSV", rb"method,set,threshold,"),
    "markdown": Format(
        "table.md",
        markdown,
        "a Markdown table",
        rb"\| Method \|[^\n]*\xe2\x86[\x91\x93] \|\n(\|[^\n]*\n)+"
        rb"(\n(\xe2\x80\xa0|\xc2\xb1) [^\n]*\n)*\Z",
    ),
    "latex": Format(
        "table.tex",
        latex,
        "a LaTeX table",
        rb"% Needs \\usepackage\{booktabs\}\n\\begin\{tabular\}.*\\end\{tabular\}\n\Z",
    ),
    "html": Format(
        "report.html",
        html_report,
        "a self-contained report",
        rb"<!doctype html>.{,400}<title>COD scores<",
    ),
}


def check_report(folder: OutputFolder) -> None:
    """Refuses, ahead of the work, unless every format can be written."""
    folder.check(folder.root / form.file_name for form in FORMATS.values())


def write_report(summary: Summary, folder: OutputFolder) -> None:
    """Writes every format."""
    for form in FORMATS.values():
        folder.write(folder.root / form.file_name, form.render(summary).encode())
