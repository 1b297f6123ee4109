"""The records in a folder of outputs, which let a job go on and let ranks share one table."""

import json
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..errors import storage_faults
from .records import Record

FOLDER = ".cisnet-results"
VERSION = 1


class JournalReader:
    """Follows the files that the ranks append to."""

    def __init__(self, out: Path) -> None:
        self.folder = out / FOLDER
        self._read_to: dict[Path, int] = {}

    def news(self) -> Iterator[tuple[Record, int]]:
        """Yields each record that has been added since the last call, with its time."""
        for path in self.folder.glob("*.jsonl"):
            with storage_faults(path), path.open("rb") as file:
                file.seek(self._read_to.setdefault(path, 0))
                for line in filter(lambda line: line.endswith(b"\n"), file):
                    self._read_to[path] += len(line)
                    with suppress(ValueError, TypeError, LookupError):  # a kill tore it
                        entry = json.loads(line)
                        if entry["version"] == VERSION:
                            yield Record(**entry["record"]), entry["at"]


class Journal(JournalReader):
    """Each rank appends lines of JSON to a file of its own, and the latest line of a name counts.

    They are indexed in a temporary database, which is on disk, so memory does not grow with a job.
    """

    def __init__(self, out: Path, rank: int = 0) -> None:
        super().__init__(out)
        self._own = self.folder / f"{rank}.jsonl"
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE latest (name BLOB PRIMARY KEY, at INT, score REAL, record)")
        self.refresh()

    def refresh(self) -> None:
        """Reads what has been added since, by any rank."""
        for record, at in self.news():
            with suppress(TypeError, LookupError):  # no record of ours
                self._index(record, at)

    def add(self, record: Record) -> None:
        """Stores a record on disk."""
        entry = dict(version=VERSION, at=time.time_ns(), record=vars(record))
        with storage_faults(self._own):
            self.folder.mkdir(parents=True, exist_ok=True)
            with self._own.open("ab") as file:
                # The first line break ends whatever a killed run left half written.
                file.write(f"\n{json.dumps(entry, separators=(',', ':'))}\n".encode())

    def _index(self, record: Record, at: int) -> None:
        self._db.execute(
            "INSERT INTO latest VALUES (?1, ?2, ?3, ?4) ON CONFLICT (name) "
            "DO UPDATE SET at = ?2, score = ?3, record = ?4 WHERE at <= ?2",
            (os.fsencode(record.name), at, record.best.get("score"), json.dumps(vars(record))),
        )

    def get(self, name: str) -> Record | None:
        """Gives the latest record of that name, as of the last :meth:`refresh`."""
        row = self._db.execute("SELECT record FROM latest WHERE name = ?", [os.fsencode(name)])
        return next((Record(**json.loads(text)) for (text,) in row), None)

    def ranked(self) -> Iterator[Record]:
        """Yields the latest records, highest score first, and the failures last."""
        for (text,) in self._db.execute("SELECT record FROM latest ORDER BY score DESC, name"):
            yield Record(**json.loads(text))

    def close(self) -> None:
        self._db.close()
