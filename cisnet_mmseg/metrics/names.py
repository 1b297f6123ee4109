"""The measures' names, in the order of the vectors that hold their values."""

from collections.abc import Sequence

from ..errors import InputError

#: Measures of a binary map that have a mean, a maximum and an adaptive variant.
SWEPT = ("E", "F", "Dice", "IoU")
#: The rows of a curve array. Its columns are the thresholds 0 to 255.
CURVES = (*SWEPT, "precision", "recall")
#: The field's standard measures.
MEASURES = ("S", "wF", "MAE", *(kind + name for name in SWEPT for kind in ("mean", "max", "adp")))
#: Those, and the measures at threshold 0.5 that work on transparent objects reports.
KEYS = (*MEASURES, "IoU50", "Acc50", "BER50")
#: The columns of the CISNet paper's Table 1.
PAPER_MEASURES = ("S", "meanE", "wF", "MAE")
LOWER_IS_BETTER = frozenset({"MAE", "BER50"})


def check_measures(names: Sequence[str]) -> tuple[str, ...]:
    """``names`` as a tuple, with ``all`` standing for the standard measures."""
    names = [names] if isinstance(names, str) else names
    chosen = tuple(dict.fromkeys(k for n in names for k in (MEASURES if n == "all" else [n])))
    if not chosen or set(chosen) - set(KEYS):
        raise InputError(f"Cannot measure {list(names)}. Choose from: all, {', '.join(KEYS)}.")
    return chosen
