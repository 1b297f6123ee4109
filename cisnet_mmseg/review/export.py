"""Writes the table and other programs' formats, with the user's decisions in them."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ..errors import InputError, printable
from ..inference.prediction import Prediction
from ..io.exif import time_and_place
from ..io.outputs import OutputFolder
from ..io.pictures import read_header
from ..io.video import Video
from ..jobs import summaries
from ..jobs.layout import OutputLayout
from ..jobs.records import Record
from ..jobs.work import write_shot
from ..jobs.writers import LABEL_FORMATS, WRITERS
from ..parallel import default_workers, ordered_map
from . import FOLDER
from .decisions import inside
from .pictures import photo_of
from .survey import Item, Survey, blank

_COLUMNS = (*summaries.COLUMNS, "review")


def export_layout(survey: Survey, formats: Collection[str]) -> OutputLayout:
    folder = inside(survey.out / FOLDER / "export", survey.out)
    return OutputLayout(OutputFolder(folder), frozenset(formats), maps=False)


def export(survey: Survey, formats: Collection[str]) -> dict[str, Any]:
    """Gives the ``folder``, the kinds of its whole ``files``, and how many inputs are ``missing``.

    A reviewed photo's score is 1 or 0. The formats of labels hold a video's reviewed frame alone.
    """
    layout = export_layout(survey, formats)
    out, files = layout.out, layout.summaries()
    if taken := [path for path in files.values() if not out.may_write(path)]:
        raise InputError(f"{taken[0]} was changed since it was exported. Rename it, to keep it.")
    survey.changes(survey.version)
    items, workers = list(survey.items.values()), default_workers()
    found = list(ordered_map(partial(_records, survey, layout), items, workers))
    found.sort(key=lambda x: (-x[0].best.get("score", -1), x[0].name))
    for kind, path in files.items():
        records = [both[kind == "coco"] for both in found]
        summarise = WRITERS[kind].summarise
        if kind == "table" or not summarise:
            summarise = partial(summaries.table, columns=_COLUMNS)
        out.write(path, *(text.encode() for text in summarise(records.copy)))
    missing = sum(bool(record.error) for record, _ in found)
    return dict(
        folder=printable(str(out.root)), files=list(files), count=len(found), missing=missing
    )


def _records(survey: Survey, layout: OutputLayout, item: Item) -> tuple[Record, Record]:
    """Writes an item's own files, and gives its record and that of its labelled frames."""
    found, decision, frame = item.input, item.decision, item.frame
    record = replace(item.record or Record(found.name), folder=found.folder, blocked="")
    record.facts, record.kinds = dict(record.facts), list(layout.asked)
    labelled = []
    try:
        if item.error or not (decision or record.frames):
            record.frames = []
            raise InputError(item.error or "It has not been predicted yet.")
        if decision:
            result = _decided(survey, item, bool(layout.asked & LABEL_FORMATS))
            labelled = [write_shot(result, found.file, record, layout, frame)]
            _correct(record, labelled[0], frame, found.file)
            record.facts["review"] = decision.kind
        elif layout.asked & LABEL_FORMATS and frame is None:
            if not (stored := survey.result(item)):
                raise InputError("Its map is gone, so it has no labels. Run `cisnet predict`.")
            labelled = [write_shot(stored, found.file, record, layout)]
    except InputError as error:
        record.error = str(error)
    return record, replace(record, frames=labelled)


def _decided(survey: Survey, item: Item, needs_pixels: bool) -> Prediction:
    if item.frame is None and item.decision and not item.decision.box:
        return blank(read_header(item.input.file).shape)
    rgb = (
        photo_of(survey, item, item.frame).rgb if needs_pixels and item.frame is not None else None
    )
    return Prediction(survey.decisions.read(item.input, item.frame), image=rgb)


def _correct(record: Record, entry: dict[str, Any], frame: int | None, file: Path) -> None:
    """Nothing in a video's best frame means nothing in the video."""
    if frame is None:
        record.facts |= {} if record.frames else time_and_place(file)
        record.frames, record.error = [entry], ""
        return
    others = [x if entry["objects"] else x | dict(score=0.0, objects=[]) for x in record.frames]
    own = next((x for x in others if x["number"] == frame), None)
    rate = record.facts["frame_rate"] = record.facts.get("frame_rate") or float(Video(file).rate)
    times = dict(number=frame, time=round(frame / rate, 3), end=round((frame + 1) / rate, 3))
    entry |= {key: (own or times)[key] for key in times}
    record.frames = sorted([entry, *(x for x in others if x is not own)], key=lambda x: x["number"])
