"""What the tables of every format have in common."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..errors import InputError
from ..metrics import LOWER_IS_BETTER, PAPER_MEASURES
from ..metrics.detection import Detection
from ..scoring.tally import Interval, Results, SetScores

DETECTION_HEADING = ["Set", "Method", "Empty images", "Objects found", "False alarms", "AUC"]


class Cell(NamedTuple):
    """A figure as it is printed, and whether no other method's is better."""

    text: str
    best: bool


@dataclass
class Summary:
    """Results, and how to show them.

    Differences are taken from ``baseline``, or else on each set from the method that is best by
    the first measure.
    """

    results: Results
    measures: Sequence[str] = PAPER_MEASURES
    baseline: str | None = None
    digits: int = 3

    def __post_init__(self) -> None:
        check_baseline(self.baseline, list(self.results))

    @property
    def sets(self) -> list[str]:
        fullest_first = sorted(self.results.values(), key=len, reverse=True)
        return list(dict.fromkeys(name for sets in fullest_first for name in sets))

    def on(self, name: str) -> dict[str, SetScores]:
        """The methods that were scored on a set."""
        return {method: sets[name] for method, sets in self.results.items() if name in sets}

    def rows(self) -> Iterator[tuple[str, str, SetScores]]:
        """(set, method, scores), set by set."""
        for name in self.sets:
            for method, scores in self.on(name).items():
                yield name, method, scores

    def cells(self, name: str, method: str) -> list[Cell]:
        """One cell a measure. Methods that tie at the printed digits are all marked."""
        figures = {m: scores.figures for m, scores in self.on(name).items()}
        if method not in figures:
            return [Cell("-", False)] * len(self.measures)
        cells = []
        for key in self.measures:
            text = self.number(figures[method][key])
            best = self.number(figures[self._best(name, key)][key])
            cells.append(Cell(text, len(figures) > 1 and text == best))
        return cells

    def _best(self, name: str, key: str) -> str:
        methods = self.on(name)
        pick = min if key in LOWER_IS_BETTER else max
        return pick(methods, key=lambda method: methods[method].figures[key])

    def differences(
        self, keys: Sequence[str] = ()
    ) -> Iterator[tuple[str, str, str, list[Interval]]]:
        """(set, method, baseline, the paired difference in each of ``keys`` or the measures)."""
        for name in self.sets:
            methods = self.on(name)
            baseline = self.baseline or self._best(name, self.measures[0])
            for method, scores in methods.items():
                if method != baseline and baseline in methods:
                    gaps = [
                        scores.difference(methods[baseline], key) for key in keys or self.measures
                    ]
                    yield name, method, baseline, gaps

    def detections(self) -> Iterator[list[str]]:
        """The cells under ``DETECTION_HEADING``, for each method on each set with empty images."""
        for name, method, scores in self.rows():
            if figures := scores.detection:
                cells = (
                    self.number(figures[k]) if k in figures else "-" for k in Detection._fields
                )
                yield [name, method, f"{(scores.object_shares == 0).sum():,}", *cells]

    def number(self, value: float) -> str:
        return f"{value:.{self.digits}f}"

    def span(self, interval: Interval) -> str:
        return f"[{self.number(interval.low)}, {self.number(interval.high)}]"

    def gap(self, interval: Interval) -> str:
        """A difference, one digit finer than the figures, starred if its interval excludes 0."""
        value, low, high = (f"{x:+.{self.digits + 1}f}" for x in interval)
        return f"{value} [{low}, {high}]" + ("*" if interval.low > 0 or interval.high < 0 else "")


def check_baseline(baseline: str | None, methods: Sequence[str]) -> None:
    """Raises :class:`InputError` unless ``baseline`` is unset or one of the methods."""
    if baseline is not None and baseline not in methods:
        raise InputError(
            f"The baseline {baseline!r} is not among the methods: {', '.join(methods)}."
        )


def arrow(key: str) -> str:
    """Points to the better end of a measure."""
    return "↓" if key in LOWER_IS_BETTER else "↑"
