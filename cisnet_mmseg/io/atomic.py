"""Writes files whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import storage_faults

PARTIAL = ".partial-"  # how the name of a file that is still being written starts


def write_atomically(path: Path, content: bytes, durable: bool = False) -> None:
    """Writes a file whole or not at all. A ``durable`` one also survives a power cut."""
    with replacing(path) as partial, partial.open("wb") as file:
        file.write(content)
        if durable:
            file.flush()
            os.fsync(file.fileno())


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Makes the folder and gives a hidden file in it, which replaces ``path`` if all goes well."""
    # The name's end is kept for its suffix. The whole might leave no room for the rest.
    partial = path.with_name(f"{PARTIAL}{secrets.token_hex(6)}-{path.name[-40:]}")
    with storage_faults(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def blocks(path: Path) -> Iterator[bytes]:
    """A file's contents, a megabyte at a time."""
    with storage_faults(path), path.open("rb") as file:
        yield from iter(lambda: file.read(2**20), b"")
