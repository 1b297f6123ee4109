"""Other people's figures, which a table always marks as quoted."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import InputError, listing
from ..metrics import KEYS
from .spreadsheets import read_table

PUBLISHED = Path(__file__).with_name("published.csv")


@dataclass
class Quote:
    """One method's published figures, by set in lower case and then by measure."""

    method: str
    source: str
    figures: dict[str, dict[str, float]] = field(default_factory=dict)


def find_quotes(names: Sequence[str]) -> list[Quote]:
    """Each name is a CSV file, ``all``, or a shipped row's, with or without its backbone."""
    found: dict[str, Quote] = {}
    for name in names:
        if name.lower().endswith(".csv"):
            quotes = read_quotes(Path(name))
        else:
            known = read_quotes(PUBLISHED)
            wanted = name.lower()
            quotes = [
                x for x in known if wanted in ("all", x.method.lower(), x.method.lower().split()[0])
            ]
            if not quotes:
                raise InputError(
                    f"No published row is called {name!r}. Give a .csv file, `all`, or any of:"
                    f"{listing(x.method for x in known)}"
                )
        for quote in quotes:
            if found.setdefault(quote.method, quote) != quote:
                raise InputError(f"{quote.method} is quoted twice. Rename it in {name}.")
    return list(found.values())


def read_quotes(path: Path) -> list[Quote]:
    """Reads a row for each method and set, with its ``source`` and a column for each measure."""
    quotes: dict[str, Quote] = {}
    for row in read_table(path, ("method", "set", "source"), KEYS):
        quote = quotes.setdefault(row["method"], Quote(row["method"], row["source"]))
        if row["source"] not in quote.source.split("; "):
            quote.source += f"; {row['source']}"
        if row["set"].lower() in quote.figures:
            raise row.fault(f"{quote.method} has a row for {row['set']} already. Keep one")
        figures = {key: x for key in KEYS if (x := row.number(key)) is not None}
        if not figures or max(figures.values()) > 1:
            raise row.fault("it needs figures from 0 to 1, such as 0.846 for 84.6%")
        quote.figures[row["set"].lower()] = figures
    return list(quotes.values())
