"""What the tables of every format have in common."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..errors import InputError
from ..metrics import LOWER_IS_BETTER, PAPER_MEASURES
from ..metrics.detection import Detection
from ..scoring.tally import Interval, Results, SetScores
from .costs import Cost
from .quotes import Quote

DETECTION_HEADING = ["Set", "Method", "Empty images", "Objects found", "False alarms", "AUC"]


#: Follows the name of each quoted row.
QUOTED = "\N{DAGGER}"


class Cell(NamedTuple):
    """A figure as it is printed."""

    text: str
    place: int = 0  #: 1 for the best of its column, and 2 for the second best
    deviation: str = ""  #: over the seeds

    def __str__(self) -> str:
        return f"{self.text} ± {self.deviation}" if self.deviation else self.text


@dataclass
class Summary:
    """Results, and how to show them.

    Differences are taken from ``baseline``, or else on each set from the method that is best by
    the first measure. The methods in ``order`` come first in every table.
    """

    results: Results
    measures: Sequence[str] = PAPER_MEASURES
    baseline: str | None = None
    digits: int = 3
    order: Sequence[str] = ()
    quotes: Sequence[Quote] = ()
    costs: Mapping[str, Cost] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.baseline is not None and self.baseline not in self.results:
            raise _unknown("The baseline", self.baseline, self.results)
        self.quoted = {quote.method + QUOTED: quote for quote in self.quotes}
        names = [*self.quoted, *self.results]
        first = []
        for name in self.order:
            first.append(name if name in names else name + QUOTED)
            if first[-1] not in names:
                raise _unknown("In --order,", name, (x.removesuffix(QUOTED) for x in names))
        #: The names of all rows, measured or quoted.
        self.methods = list(dict.fromkeys([*first, *names]))
        self.results = {x: self.results[x] for x in self.methods if x in self.results}
        if self.costs and not any(self.cost(x) for x in names):
            raise _unknown("In --cost,", next(iter(self.costs)), names)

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

    def figures(self, name: str, method: str) -> Mapping[str, float]:
        """A row's figures on a set, if it has any."""
        if method in self.quoted:
            return self.quoted[method].figures.get(name.lower(), {})
        return self.results[method][name].figures if name in self.results[method] else {}

    def cells(self, name: str, method: str) -> list[Cell]:
        """One cell a measure. Methods that tie at the printed digits share their place."""
        return [self._cell(name, method, key) for key in self.measures]

    def _cell(self, name: str, method: str, key: str) -> Cell:
        column = {m: x[key] for m in self.methods if key in (x := self.figures(name, m))}
        if method not in column:
            return Cell("-")
        texts = sorted({*map(self.number, column.values())}, reverse=key not in LOWER_IS_BETTER)
        place = texts.index(text := self.number(column[method])) + 1
        deviation = None if method in self.quoted else self.results[method][name].deviation(key)
        return Cell(
            text,
            place if place <= min(2, len(column) - 1) else 0,
            "" if deviation is None else self.number(deviation),
        )

    def cost(self, method: str) -> Cost | None:
        """A quoted row gets the cost under its name only if no measured row has that name."""
        bare = method.removesuffix(QUOTED)
        return self.costs.get(method if bare in self.results else bare)

    def notes(self) -> list[str]:
        """What a table's reader must be told: the sources of quoted rows, and the seeds."""
        sources: dict[str, list[str]] = {}
        for quote in self.quotes:
            sources.setdefault(quote.source, []).append(quote.method)
        notes = [f"{QUOTED} {', '.join(x)}: quoted from {source}" for source, x in sources.items()]
        if counts := sorted({scores.seeds for *_, scores in self.rows()} - {1}):
            notes.append(f"± is the standard deviation over {' or '.join(map(str, counts))} seeds")
        return notes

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


def _unknown(what: str, name: str, methods: Iterable[str]) -> InputError:
    return InputError(f"{what} {name!r} is not among the methods: {', '.join(methods)}.")


def arrow(key: str) -> str:
    """Points to the better end of a measure."""
    return "↓" if key in LOWER_IS_BETTER else "↑"
