"""Markdown and LaTeX tables: a row for each method, a group of columns for each set."""

import re

from ..errors import printable
from ..metrics import LOWER_IS_BETTER
from .summary import Summary, arrow

_LATEX = {
    **{c: f"\\{c}" for c in "&%$#_{}"},
    **{c: f"{{{c}}}" for c in "[]*"},  # after \\ these would be read as its arguments
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


def markdown(summary: Summary) -> str:
    """The best value of each column is bold."""

    def text(name: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|~&!$#@:])", r"\\\1", printable(name))

    heading = [
        f"{text(name)} {key} {arrow(key)}" for name in summary.sets for key in summary.measures
    ]
    rows = [["Method", *heading], [":--", *["--:"] * len(heading)]]
    rows += [[text(method), *_figures(summary, method, "**{}**")] for method in summary.results]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def latex(summary: Summary) -> str:
    """A ``tabular`` for the booktabs package. The best value of each column is bold."""

    def text(name: str) -> str:
        return printable(name).translate(str.maketrans(_LATEX))

    def row(*cells: str) -> str:
        return " & ".join(cells) + r" \\"

    width, sets = len(summary.measures), summary.sets
    heading = [
        key + (r"$\downarrow$" if key in LOWER_IS_BETTER else r"$\uparrow$")
        for key in summary.measures
    ]
    lines = [
        r"% Needs \usepackage{booktabs}",
        rf"\begin{{tabular}}{{l{'c' * width * len(sets)}}}",
        r"\toprule",
        row("", *(rf"\multicolumn{{{width}}}{{c}}{{{text(name)}}}" for name in sets)),
        "".join(
            rf"\cmidrule(lr){{{2 + i * width}-{1 + (i + 1) * width}}}" for i in range(len(sets))
        ),
        row("Method", *heading * len(sets)),
        r"\midrule",
        *(row(text(m), *_figures(summary, m, r"\textbf{{{}}}")) for m in summary.results),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def _figures(summary: Summary, method: str, bold: str) -> list[str]:
    cells = [cell for name in summary.sets for cell in summary.cells(name, method)]
    return [bold.format(cell.text) if cell.best else cell.text for cell in cells]
