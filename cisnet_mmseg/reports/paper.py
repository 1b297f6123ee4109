"""Markdown and LaTeX tables: a row for each method, a group of columns for each set."""

import re
import textwrap

from ..errors import printable
from ..metrics import LOWER_IS_BETTER
from .costs import COST_HEADING
from .summary import QUOTED, Summary, arrow

_LATEX = {
    **{c: f"\\{c}" for c in "&%$#_{}"},
    **{c: f"{{{c}}}" for c in "[]*"},  # after \\ these would be read as its arguments
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    QUOTED: r"$^\dagger$",
}
#: How the field writes each measure. Dice and IoU keep their names.
_SYMBOLS = {"S": r"$S_\alpha$", "wF": r"$F_\beta^w$", "MAE": "$M$", "meanDice": "mDice"}
_SYMBOLS |= {"meanIoU": "mIoU"} | {
    kind + name: rf"${name}_{letter}^{{\mathrm{{{mark}}}}}$"
    for name, letter in (("E", r"\phi"), ("F", r"\beta"))
    for kind, mark in (("mean", "m"), ("max", "max"), ("adp", "adp"))
}


def markdown(summary: Summary) -> str:
    """The best value of each column is bold, and the second best is in italics."""

    def text(name: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|~&!$#@:])", r"\\\1", printable(name))

    heading = [
        f"{text(name)} {key} {arrow(key)}" for name in summary.sets for key in summary.measures
    ]
    heading = _cost_heading(summary) + heading
    rows = [["Method", *heading], [":--", *["--:"] * len(heading)]]
    rows += [[text(x), *_figures(summary, x, ("**{}**", "*{}*"), " ± {}")] for x in summary.methods]
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    return table + "".join(f"\n{text(note)}\n" for note in summary.notes())


def latex(summary: Summary) -> str:
    """A ``tabular`` for booktabs. The best of a column is bold, and the second is underlined."""

    def text(name: str) -> str:
        return printable(name).translate(str.maketrans(_LATEX))

    def row(*cells: str) -> str:
        return " & ".join(cells) + r" \\"

    width, sets, left = len(summary.measures), summary.sets, ["Method", *_cost_heading(summary)]
    columns = len(left) + width * len(sets)
    heading = [
        _SYMBOLS.get(key, key) + (r"$\downarrow$" if key in LOWER_IS_BETTER else r"$\uparrow$")
        for key in summary.measures
    ]
    marks = (r"\textbf{{{}}}", r"\underline{{{}}}"), r"{{\scriptsize$\,\pm$\,{}}}"
    lines = [
        r"% Needs \usepackage{booktabs}",
        rf"\begin{{tabular}}{{l{'c' * (columns - 1)}}}",
        r"\toprule",
        row(*[""] * len(left), *(rf"\multicolumn{{{width}}}{{c}}{{{text(x)}}}" for x in sets)),
        "".join(rf"\cmidrule(lr){{{i + 1}-{i + width}}}" for i in range(len(left), columns, width)),
        row(*left, *heading * len(sets)),
        r"\midrule",
        *(row(text(x), *_figures(summary, x, *marks)) for x in summary.methods),
        r"\bottomrule",
        # A note is broken into lines, since a long one would widen the last column.
        *(
            row(rf"\multicolumn{{{columns}}}{{l}}{{\footnotesize {text(line)}}}")
            for note in summary.notes()
            for line in textwrap.wrap(note, 20 + 8 * columns, break_long_words=False)
        ),
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def _cost_heading(summary: Summary) -> list[str]:
    return COST_HEADING if summary.costs else []


def _figures(summary: Summary, method: str, places: tuple[str, str], deviation: str) -> list[str]:
    cost = summary.cost(method)
    return (cost.cells() if cost else ["-"] * len(_cost_heading(summary))) + [
        ("{}", *places)[cell.place].format(cell.text)
        + (cell.deviation and deviation.format(cell.deviation))
        for name in summary.sets
        for cell in summary.cells(name, method)
    ]
