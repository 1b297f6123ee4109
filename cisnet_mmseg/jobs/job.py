"""A whole job: it does what is missing or has changed, and then writes the tables anew."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from filelock import FileLock
from tqdm import tqdm

from ..inference.predictor import Predictor
from .journal import Journal
from .layout import OutputLayout, is_video
from .plan import Input, Plan
from .ranks import Rank
from .records import Record
from .work import Task, predict_photos, predict_video
from .writers import WRITERS


@dataclass
class Outcome:
    """How a job stands."""

    predicted: int = 0  #: by this process
    finished: bool = True  #: no other rank has work left
    files: int = 0  #: the table's rows that have a score
    occupied: int = 0  #: those of them with an object
    failures: list[str] = field(default_factory=list)  #: of this job's inputs
    outdated: int = 0  #: earlier results of other files that the table leaves out


@dataclass
class Job:
    """Predicts the files under ``paths``.

    Attributes:
        settings: A hash of the model and of all else that decides a result.
        load: Gives the predictor. It is not called if nothing is left to predict.
        every: The seconds between the frames of a video that are looked at; 0 for all.
        heed: Is called after each photo and frame. It may wait, or stop the job by raising.
    """

    paths: Sequence[Path]
    plan: Plan
    settings: str
    load: Callable[[], Predictor]
    every: float = 0
    rank: Rank = field(default_factory=Rank.of_process)
    heed: Callable[[], None] = lambda: None

    @property
    def layout(self) -> OutputLayout:
        return self.plan.layout

    def run(self) -> Outcome:
        """Does this rank's share, and writes the tables from what all ranks have done so far."""
        out, outcome = self.layout.out, Outcome(failures=list(self.plan.failures))
        out.check(self.layout.summaries().values())
        with closing(Journal(out.root, self.rank.number)) as self.journal:
            with self.rank.working(self.journal.folder):
                outcome.predicted = self._predict(lambda x: self.rank.owns(x.number))
            with FileLock(self.journal.folder / "tables.lock"):
                outcome.finished = not self.rank.others_are_working(self.journal.folder)
                self.journal.refresh()
                self._count(outcome)
                for kind, path in self.layout.summaries().items():
                    summarise = WRITERS[kind].summarise
                    assert summarise
                    with out.writing(path) as partial, partial.open("wb") as file:
                        file.writelines(text.encode() for text in summarise(self._rows))
        return outcome

    def run_on(self, is_chosen: Callable[[Input], bool]) -> None:
        """Predicts some of the inputs, and leaves the tables as they are."""
        with closing(Journal(self.layout.out.root)) as self.journal:
            self._predict(is_chosen)

    def _predict(self, is_chosen: Callable[[Input], bool]) -> int:
        wanted = bytes(is_chosen(x) and self._is_wanted(x) for x in self.plan)  # a byte an input
        if not any(wanted):
            return 0

        def tasks(videos: bool) -> Iterator[Task]:
            for item, is_wanted in zip(self.plan, wanted, strict=True):
                if is_wanted and is_video(item.name) == videos:
                    yield item.file, self._new_record(item)

        def done(record: Record) -> None:
            self._store(record)
            bar.update()
            self.heed()

        def progress(share: float) -> None:
            bar.set_postfix_str(f"video {share:.0%}")
            self.heed()

        predictor = self.load()
        with tqdm(total=sum(wanted), unit="file", disable=None, leave=False) as bar:
            predict_photos(predictor, tasks(videos=False), self.layout, done)
            for task in tasks(videos=True):
                predict_video(predictor, task, self.layout, self.every, progress)
                done(task[1])
        return sum(wanted)

    def _new_record(self, item: Input) -> Record:
        stamp = f"{item.stamp()} {float(self.every)}" if is_video(item.name) else item.stamp()
        kinds = self.layout.kinds(item.name)
        return Record(item.name, item.folder, self.settings, stamp, kinds)

    def _current(self, item: Input) -> Record | None:
        """The input's record, if that is of the file as it is now, and of these settings."""
        old, new = self.journal.get(item.name), self._new_record(item)
        return old if old and (old.settings, old.stamp) == (new.settings, new.stamp) else None

    def _is_wanted(self, item: Input) -> bool:
        """Whether it needs predicting and can be. If it cannot, the reason is recorded."""
        out, fault, old = self.layout.out, self.plan.clash(item), self._current(item)
        if not fault and old and old.frames and set(self.layout.kinds(item.name)) <= set(old.kinds):
            # An output that the user has edited counts as done, unless it is to be overwritten.
            is_there = out.is_unchanged if out.overwrite else os.path.lexists
            if all(map(is_there, self.layout.of_record(old))):
                if old.blocked:
                    self.journal.add(replace(old, blocked=""))
                return False
        if fault := fault or self.plan.obstacle(item):
            self.journal.add(
                replace(old or self._new_record(item), blocked=f"{item.file}: {fault}")
            )
        return not fault

    def _store(self, record: Record) -> None:
        """Deletes the unchanged files that an earlier result had and this one contradicts."""
        if (old := self.journal.get(record.name)) and record.frames:
            if (old.settings, old.stamp) != (record.settings, record.stamp):
                everything = replace(self.layout, skip_empty=False)
                for path in set(everything.of_record(old)) - set(self.layout.of_record(record)):
                    if self.layout.out.is_unchanged(path):
                        path.unlink()
            else:  # only COCO's outlines live in the record itself
                record.kinds = sorted(
                    {*record.kinds, *(set(old.kinds) - {"coco"} if old.frames else ())}
                )
        self.journal.add(record)

    def _rows(self) -> Iterator[Record]:
        """This job's records, and those of earlier jobs with the same settings and other files."""
        for record in self.journal.ranked():
            if item := self.plan.named(record.name):
                new = self._new_record(item)
                if (record.settings, record.stamp) == (new.settings, new.stamp):
                    yield replace(record, folder=item.folder)
                elif record.blocked and self.plan.clash(item):  # it is of another of this name
                    yield record
            elif record.settings == self.settings and record.frames and not self._is_gone(record):
                yield record

    def _is_gone(self, record: Record) -> bool:
        """Whether its file would be one of this job's inputs, if it were still there."""
        file = Path(record.folder, record.name)
        return any(file.is_relative_to(os.path.abspath(path)) for path in self.paths)  # noqa: PTH100

    def _count(self, outcome: Outcome) -> None:
        for record in self._rows():
            outcome.files += bool(record.frames)
            outcome.occupied += bool(record.best.get("objects"))
        for item in self.plan:
            if (
                not (found := self._current(item))
                and self.rank.size > 1
                and not self.plan.clash(item)
            ):
                outcome.finished = False
            elif not found or found.error or found.blocked:
                clash = self.plan.clash(item) or "it changed while the job ran. Run it again."
                outcome.failures.append(
                    (found.blocked or found.error) if found else f"{item.file}: {clash}"
                )
        outcome.outdated = sum(
            x.settings != self.settings and bool(x.frames) and not self.plan.named(x.name)
            for x in self.journal.ranked()
        )
