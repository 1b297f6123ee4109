"""Lists a job's inputs. Nothing of a user's is ever in the way of their outputs."""

import os
import sqlite3
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..io.folders import PICTURE_SUFFIXES, walk
from ..io.outputs import REMEDY
from ..io.signed import is_signed
from ..io.video import VIDEO_SUFFIXES
from .layout import OutputLayout
from .writers import VIDEO_ENDING

LONGEST_NAME = 255


class Input(NamedTuple):
    """A photo or a video."""

    number: int  #: its place in the job
    file: Path
    name: str  #: its path inside the folder that was named

    @property
    def folder(self) -> str:
        """The folder that was named."""
        return os.path.abspath(self.file.parents[self.name.count("/")])  # noqa: PTH100 (keeps links)

    def stamp(self) -> str:
        """What changes when the file does."""
        try:
            about = self.file.stat()
        except OSError:
            return ""
        return f"{about.st_size} {about.st_mtime_ns}"


class Plan:
    """The inputs, in a temporary database on disk, so that memory does not grow with their number.

    Attributes:
        failures: A line for each path that was named or met, and cannot be listed.
        others: How many files of each other suffix the folders hold.
    """

    def __init__(self, paths: Sequence[Path], layout: OutputLayout) -> None:
        self.layout = layout
        self.failures: list[str] = []
        self.others: Counter[str] = Counter()
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE inputs (file, real, name, UNIQUE (real, name))")
        self._db.execute("CREATE TABLE claims (path, input, PRIMARY KEY (path, input))")
        for file, name in self._files(paths):
            row = [os.fsencode(x) for x in (file, os.path.realpath(file), name)]
            added = self._db.execute("INSERT OR IGNORE INTO inputs VALUES (?, ?, ?)", row)
            for path in layout.planned(name) if added.rowcount else ():
                claim = _folded(path), added.lastrowid
                self._db.execute("INSERT OR IGNORE INTO claims VALUES (?, ?)", claim)
        self._db.execute("CREATE INDEX names ON inputs (name)")

    def __len__(self) -> int:
        return self._db.execute("SELECT count(*) FROM inputs").fetchone()[0]

    def __iter__(self) -> Iterator[Input]:
        return self._select("1")

    def named(self, name: str) -> Input | None:
        """Gives the first input of that name, if the job has one."""
        return next(self._select("name = ?", os.fsencode(name)), None)

    def _select(self, condition: str, *values: object) -> Iterator[Input]:
        query = f"SELECT rowid, file, name FROM inputs WHERE {condition} ORDER BY rowid"
        for number, file, name in self._db.execute(query, values):
            yield Input(number, Path(os.fsdecode(file)), os.fsdecode(name))

    def clash(self, item: Input) -> str:
        """Says why an input's outputs cannot have their names, or nothing."""
        for path in self.layout.planned(item.name):
            rivals = "rowid IN (SELECT input FROM claims WHERE path = ? AND input != ?)"
            if rival := next(self._select(rivals, _folded(path), item.number), None):
                return (
                    f"{rival.file} would be written to {path} too. Rename one, or run them apart."
                )
            if max(len(os.fsencode(part)) for part in path.parts) > LONGEST_NAME:
                return f"its output's name would be longer than {LONGEST_NAME} bytes. Rename it."
            if os.path.lexists(path) and any(
                self._select("real = ?", os.fsencode(os.path.realpath(path)))
            ):
                return f"its output {path} is an input. Give another --out."
        return ""

    def obstacle(self, item: Input) -> str:
        """Names a file of the user's that one of an input's outputs would replace, or nothing."""
        try:
            for path in self.layout.planned(item.name):
                if not self.layout.out.may_write(path):
                    return f"{path} is there already, and is no unchanged output of ours. {REMEDY}"
        except OSError as error:
            return str(error)
        return ""

    def close(self) -> None:
        self._db.close()

    def _files(self, paths: Sequence[Path]) -> Iterator[tuple[Path, str]]:
        for path in paths:
            if not os.path.lexists(path):
                self.failures.append(f"{path}: there is no such file or folder. Check the path.")
            elif not path.is_dir():
                yield path, path.name
            else:
                tree = walk(path, lambda error: self.failures.append(str(error)))
                for file in (parent / name for parent, _, names in tree for name in names):
                    if file.suffix.lower() not in _SUFFIXES:
                        if not file.name.endswith((".json", ".txt", "results.csv")):
                            self.others[file.suffix.lower() or "with no suffix"] += 1
                    elif not (file.name.endswith(VIDEO_ENDING) or is_signed(file)):
                        yield file, file.relative_to(path).as_posix()


_SUFFIXES = PICTURE_SUFFIXES | VIDEO_SUFFIXES


def _folded(path: Path) -> bytes:
    """The path without its case or accent encoding, which some file systems ignore."""
    return os.fsencode(unicodedata.normalize("NFC", str(path)).casefold())
