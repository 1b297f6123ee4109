"""A folder's photos with their results and decisions. What is missing is predicted meanwhile."""

import hashlib
import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError, printable
from ..inference.boxes import Box
from ..inference.prediction import Prediction, Verdict
from ..inference.predictor import Predictor
from ..io.images import read_map
from ..io.outputs import OutputFolder
from ..jobs.job import Job
from ..jobs.journal import JournalReader
from ..jobs.layout import OutputLayout, is_video
from ..jobs.model import ModelChoice
from ..jobs.plan import Input, Plan
from ..jobs.records import Record
from . import FOLDER
from .decisions import Decision, Decisions, inside, relative_box

#: The seconds between the frames that are looked at, in a video that has no result yet.
VIDEO_STEP = 0.5

_log = logging.getLogger(__name__)


@dataclass
class Item:
    """A photo or a video."""

    input: Input
    id: str  #: stands for its name in addresses
    stamp: str
    fault: str = ""  #: why it cannot be reviewed
    record: Record | None = None
    recorded_at: int = 0
    decision: Decision | None = None
    version: int = 0  #: the survey's, when it last changed

    @property
    def best(self) -> dict[str, Any]:
        return self.record.best if self.record else {}

    @property
    def frame(self) -> int | None:
        """The number of the frame that stands for a video."""
        if not is_video(self.input.name):
            return None
        return self.decision.frame if self.decision else self.best.get("number", 0)

    @property
    def error(self) -> str:
        failed = self.record and not self.record.frames and not self.decision
        own = (self.record.blocked or self.record.error) if self.record and failed else ""
        return self.fault or own

    def row(self) -> dict[str, Any]:
        """What the gallery shows of it."""
        box = None
        if self.decision:
            box = self.decision.box
        elif self.record and self.best:
            facts = self.record.facts
            box = relative_box(self.best["objects"], facts["width"], facts["height"])
        return dict(
            id=self.id,
            name=printable(self.input.name),
            score=self.best.get("score"),
            box=box,
            review=self.decision and self.decision.kind,
            frame=self.frame,
            error=printable(self.error),
        )


class _Interrupted(Exception):
    """The background work has to stop, or to begin anew."""


class Survey:
    """Any thread may use it. One of its own lists the photos and predicts.

    Attributes:
        items: By their ids. It is empty until ``state`` is no longer ``"listing"``.
        state: ``"listing"``, ``"loading"`` the model, ``"predicting"`` or ``"done"``.
        error: Why the prediction stopped, if it did.
        is_busy: Says whether other work needs the processor now.
    """

    def __init__(self, photos: Path, out: Path, model: ModelChoice) -> None:
        self.photos, self.out = photos, out
        self.layout = OutputLayout(OutputFolder(out))
        self.decisions = Decisions(out / FOLDER / "masks", out)
        self.items: dict[str, Item] = {}
        self.state, self.error, self.version = "listing", "", 0
        self.skipped: list[str] = []
        self.is_busy: Callable[[], bool] = lambda: False
        self.model, self._settings = model, model.fingerprint()
        self._loaded: tuple[ModelChoice, Predictor] | None = None
        self._journal = JournalReader(out)
        self._again = self._closing = False
        self._lock, self._loading = threading.RLock(), threading.Lock()
        self._wake = threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True)

    def start(self) -> None:
        self._wake.set()
        self._thread.start()

    def close(self) -> None:
        self._closing = True
        self._wake.set()
        self._thread.join(5)

    def predictor(self) -> Predictor:
        """Loads the model at its first use."""
        with self._loading:
            if not self._loaded or self._loaded[0] != self.model:
                self._loaded = (model := self.model), model.load()
            return self._loaded[1]

    def predict_again(self, model: ModelChoice) -> None:
        """Predicts each unreviewed photo that has no result from ``model``, which stays in use."""
        self._settings, self.model, self._again = model.fingerprint(), model, True
        self.state = "loading" if self.items else self.state
        self._wake.set()

    def decide(self, item: Item) -> None:
        """Reads an item's decision from the disk."""
        decision = self.decisions.find(item.input)
        with self._lock:
            if decision != item.decision:
                item.decision = decision
                item.version = self.version = self.version + 1

    def changes(self, since: int) -> dict[str, Any]:
        """Gives the rows that have changed after that version, and how the prediction stands."""
        with self._lock:
            state = self.state  # read first, so that "done" comes with all of its results
            self._read_journal()
            items = self.items.values()
            return dict(
                version=self.version,
                rows=[item.row() for item in items if item.version > since],
                state=state,
                error=printable(self.error),
                left=sum(map(self._is_due, items)),
                outdated=sum(map(self._is_outdated, items)),
                skipped=list(map(printable, self.skipped[:20])),
            )

    def map_path(self, item: Item) -> Path | None:
        """Where the map of a photo's result is, unless it has none."""
        if item.best and item.frame is None:
            path = inside(self.layout.files(item.input.name)["map"], self.out)
            return path if path.is_file() else None
        return None

    def result(self, item: Item) -> Prediction | None:
        """Gives a photo's stored result, without its pixels, unless its map is gone."""
        if not (record := item.record) or not record.frames or item.frame is not None:
            return None
        best, shape = record.best, (record.facts["height"], record.facts["width"])
        boxes = [(Box.of_rect(x["box"]), x["confidence"]) for x in best["objects"]]
        if not boxes:
            return blank(shape, best["score"])
        if not (path := self.map_path(item)) or (levels := read_map(path)).shape != shape:
            return None
        threshold = record.facts.get("threshold", 0.5)
        return Prediction(
            levels / np.float32(255), threshold, verdict=Verdict(best["score"], boxes)
        )

    def _is_outdated(self, item: Item) -> bool:
        is_open = item.record and item.record.frames and not (item.decision or item.fault)
        return bool(is_open and item.record and item.record.settings != self._settings)

    def _is_due(self, item: Item) -> bool:
        return not (item.record or item.fault) or (self._again and self._is_outdated(item))

    def _read_journal(self) -> None:
        for record, at in self._journal.news() if self.items else ():
            item = self.items.get(_id(record.name))
            # A video's stamp ends with the seconds between its frames.
            if item and at >= item.recorded_at and record.stamp.split()[:2] == item.stamp.split():
                item.record, item.recorded_at = record, at
                item.version = self.version = self.version + 1

    def _work(self) -> None:
        with self._showing_failure(), closing(Plan([self.photos], self.layout)) as plan:
            self._list(plan)
            while self._wake.wait() and not self._closing:
                self._wake.clear()
                self.error = ""
                with self._showing_failure(), suppress(_Interrupted):
                    self._predict(plan)
                if not self._wake.is_set():
                    self.state, self._again = "done", False
        self.state = "done"

    @contextmanager
    def _showing_failure(self) -> Iterator[None]:
        """The page shows a failure inside it, and reviewing goes on."""
        try:
            yield
        except Exception as error:
            self.error = str(error) or repr(error)
            is_known = isinstance(error, InputError | OSError)
            _log.error("Prediction stopped: %s", self.error, exc_info=not is_known)

    def _list(self, plan: Plan) -> None:
        items = {}
        for found in plan:
            item = items[_id(found.name)] = Item(found, _id(found.name), found.stamp(), version=1)
            try:
                inside(found.file, self.photos)
                item.fault = (clash := plan.clash(found)) and f"{found.file}: {clash}"
                item.decision = self.decisions.find(found)
            except (InputError, OSError) as error:
                item.fault = item.fault or str(error)
        with self._lock:
            self.skipped = plan.failures + [f"{n:,} files: {x}" for x, n in plan.others.items()]
            self.items, self.version, self.state = items, 1, "loading"

    def _predict(self, plan: Plan) -> None:
        def heed(state: str = "predicting") -> None:
            while not self._wake.is_set() and self.is_busy():
                time.sleep(0.1)
            if self._wake.is_set():
                raise _Interrupted
            self.state = state

        def load() -> Predictor:
            predictor = self.predictor()
            heed()
            return predictor

        with self._lock:
            self._read_journal()
        due = {
            x.input.name
            for x in self.items.values()
            if self._is_due(x) or (x.error and not x.fault)  # a failure is tried again
        }
        heed("loading")
        if due:
            job = Job([self.photos], plan, self._settings, load, VIDEO_STEP, heed=heed)
            job.run_on(lambda found: found.name in due)


def blank(shape: tuple[int, ...], score: float = 0.0) -> Prediction:
    """A result with no object, which takes no time or memory whatever its size."""
    result = Prediction(np.broadcast_to(np.float32(0), shape), verdict=Verdict(score, []))
    result.mask, result.objects = np.broadcast_to(False, shape), []
    return result


def _id(name: str) -> str:
    return hashlib.sha256(os.fsencode(name)).hexdigest()[:16]
