"""The one rule about overwriting.

A command replaces only what it wrote and nobody has changed since, or a file named on its command
line that is plainly an earlier output of that kind. ``overwrite`` lifts the rule.
"""

import hashlib
import os
import re
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from ..errors import InputError, StorageError, listing
from .atomic import blocks, replacing

#: In each folder of outputs: a line for each file written, the hash of its name and its contents.
LEDGER = ".cisnet-outputs"
REMEDY = "Write somewhere else, or add --overwrite."
#: How much of each end of a named file is looked at.
_SAMPLE = 2**20


class OutputFolder:
    """A folder that a command fills. Threads and processes may share it."""

    def __init__(self, root: Path, overwrite: bool = False) -> None:
        self.root = root
        self.overwrite = overwrite
        self._written: set[int] = set()
        self._read_to = 0
        self._lock = threading.Lock()

    def may_write(self, path: Path) -> bool:
        """Whether nothing is at ``path``, or only an unchanged output."""
        if not os.path.lexists(path):
            return True
        return (self.overwrite and path.is_file()) or self.is_unchanged(path)

    def is_unchanged(self, path: Path) -> bool:
        """Whether ``path`` is an output, just as it was written."""
        return path.is_file() and self._knows(self._mark(path, path))

    def check(self, paths: Iterable[Path]) -> None:
        """Refuses, ahead of the work, unless all of these can be written."""
        if taken := [path for path in paths if not self.may_write(path)]:
            raise InputError(
                f"These files are not this program's outputs, or were changed since:"
                f"{listing(taken, 5)}\n{REMEDY}"
            )
        check_writable(self.root)

    def write(self, path: Path, *parts: bytes | memoryview) -> None:
        """Writes a file below the root, whole or not at all."""
        with self.writing(path) as partial, partial.open("wb") as file:
            file.writelines(parts)

    @contextmanager
    def writing(self, path: Path) -> Iterator[Path]:
        """Gives a hidden file to fill, which then becomes ``path``."""
        with replacing(path) as partial:
            yield partial
            if not self.may_write(path):  # it may have been edited while the job ran
                raise InputError(f"{path} is not this program's output, or was changed. {REMEDY}")
            # Recorded ahead of the rename, so that a kill leaves no output unrecorded.
            self._record(path, partial)

    @contextmanager
    def filled_by_a_library(self, pattern: str) -> Iterator[None]:
        """Holds a library that names its own files to the rule, for all that match ``pattern``."""
        before = {path: path.stat().st_mtime_ns for path in self.root.glob(pattern)}
        self.check(before)
        try:
            yield
        finally:
            for path in self.root.glob(pattern):
                if path.stat().st_mtime_ns != before.get(path):
                    self._record(path, path)

    def _record(self, path: Path, file: Path) -> None:
        if not self._knows(mark := self._mark(path, file)):
            with (self.root / LEDGER).open("ab") as ledger:
                ledger.write(b"%016x\n" % mark)

    def _knows(self, mark: int) -> bool:
        """Reads what was added to the ledger since, perhaps by another process."""
        with self._lock, suppress(FileNotFoundError), (self.root / LEDGER).open("rb") as ledger:
            ledger.seek(self._read_to)
            for line in takewhile(lambda line: line.endswith(b"\n"), ledger):
                self._read_to += len(line)
                self._written.update(int(x, 16) for x in re.findall(rb"[0-9a-f]{16}$", line))
        return mark in self._written

    def _mark(self, path: Path, file: Path) -> int:
        digest = hashlib.sha256(os.fsencode(path.relative_to(self.root).as_posix()) + b"\0")
        for block in blocks(file):
            digest.update(block)
        return int.from_bytes(digest.digest()[:8], "big")


def check_named(path: Path, kind: str, pattern: bytes | None, overwrite: bool = False) -> None:
    """Refuses, ahead of the work, to write a named file over anything but an earlier ``kind``.

    ``pattern`` matches from the start of such a file. Of a long one it sees only the two ends.
    """
    if os.path.lexists(path):
        if not path.is_file():
            raise InputError(f"{path} is a folder or a device. Name a file.")
        if not overwrite and not (pattern and re.match(pattern, _ends(path), re.DOTALL)):
            raise InputError(f"{path} is there already, and is no earlier {kind}. {REMEDY}")
    check_writable(path.parent)


def check_writable(folder: Path) -> None:
    """Raises unless a byte can be written into the folder, or into the part of it that exists."""
    existing = next(filter(os.path.lexists, (folder, *folder.absolute().parents)))
    if not existing.is_dir():
        raise InputError(f"{existing} is a file, where a folder is needed. Write somewhere else.")
    try:
        with tempfile.TemporaryFile(dir=existing, buffering=0) as probe:
            probe.write(b"\0")
    except OSError as error:
        cause = f"{error.strerror}. Check the free space and your right to write there"
        raise StorageError(error.errno, cause, str(folder)) from error


def _ends(path: Path) -> bytes:
    with path.open("rb") as file:
        start = file.read(_SAMPLE)
        file.seek(max(len(start), path.stat().st_size - _SAMPLE))
        return start + file.read()
