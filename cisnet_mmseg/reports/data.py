"""Scores at full precision, for programs and spreadsheets."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from ..metrics import CURVES, KEYS, MEASURES
from ..scoring.tally import SetScores
from .spreadsheets import csv_lines
from .summary import Summary


def scores_json(summary: Summary) -> str:
    """``{method: {set: {key: value}}}``. With several seeds, ``seeds`` lists each one's values."""
    keys = _keys(summary)

    def values(x: SetScores) -> dict[str, Any]:
        seeds = dict(seeds=list(map(values, x.parts))) if x.seeds > 1 else {}
        return {key: x.figures[key] for key in keys} | x.detection | seeds

    figures = {
        method: {name: values(scores) for name, scores in sets.items()}
        for method, sets in summary.results.items()
    }
    return json.dumps(figures, indent=2) + "\n"


def per_image_csv(summary: Summary) -> str:
    """One row for each map."""
    keys = _keys(summary)
    columns = [KEYS.index(key) for key in keys]
    rows = (
        [method, name, pair.name, float(share), *values[columns].tolist()]
        for name, method, scores in summary.rows()
        for pair, share, values in zip(
            scores.pairs, scores.object_shares, scores.per_image, strict=True
        )
    )
    return _csv(["method", "set", "image", "object_share", *keys], rows)


def intervals_csv(summary: Summary) -> str:
    """Each figure with its interval, then each paired difference from a baseline."""
    keys = _keys(summary)
    rows = [
        [method, "", name, key, *scores.interval(key)]
        for name, method, scores in summary.rows()
        for key in keys
    ]
    for name, method, baseline, gaps in summary.differences(keys):
        rows += [[method, baseline, name, key, *gap] for key, gap in zip(keys, gaps, strict=True)]
    return _csv(["method", "minus", "set", "measure", "value", "low", "high"], rows)


def curves_csv(summary: Summary) -> str:
    """The mean curves, one row for each threshold."""
    rows = (
        [method, name, threshold, *point]
        for name, method, scores in summary.rows()
        for threshold, point in enumerate(scores.curves.T.tolist())
    )
    return _csv(["method", "set", "threshold", *CURVES], rows)


def _keys(summary: Summary) -> list[str]:
    return list(dict.fromkeys([*MEASURES, *summary.measures]))


def _csv(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "".join(csv_lines(heading, rows))
