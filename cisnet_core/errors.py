"""The error for anything that a user can put right."""

from collections.abc import Iterable


class InputError(ValueError):
    """A file, folder or setting cannot be used. The message gives the cause and the remedy."""


def listing(items: Iterable[object], most: int = 20) -> str:
    """One indented line an item, with a count in place of those past ``most``."""
    lines = [str(item) for item in items]
    if len(lines) > most:
        lines[most:] = [f"... and {len(lines) - most:,} more"]
    return "".join(f"\n  {line}" for line in lines)
