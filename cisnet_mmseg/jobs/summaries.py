"""The files that hold a whole job's results. Each is written a record at a time."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any

from .. import __version__
from ..reports.spreadsheets import csv_lines
from .records import CLASS_NAME, Record

#: Gives the records, best first, as often as it is called.
Records = Callable[[], Iterable[Record]]

COLUMNS = (
    *("file", "score", "objects", "x", "y", "width", "height", "area"),
    *("time", "latitude", "longitude", "seen", "error", "folder"),
)


def frame_stem(name: str, number: int) -> str:
    """What the names of the outputs of a video's frame begin with."""
    return f"{PurePosixPath(name).with_suffix('')}.frames/{number:06}"


def table(records: Records, columns: Sequence[str] = COLUMNS) -> Iterator[str]:
    """One row for each input."""

    def row(record: Record) -> list[object]:
        best = record.best
        cells = record.facts | dict(
            file=record.name, folder=record.folder, error=record.blocked or record.error
        )
        cells |= dict(score=best.get("score"), objects=len(best["objects"]) if best else None)
        largest: Any = (
            best["objects"][0] if best.get("objects") else dict(box=[None] * 4, area=None)
        )
        cells |= dict(zip(COLUMNS[3:7], largest["box"], strict=True), area=largest["area"])
        cells["seen"] = "; ".join(f"{start:.2f} to {end:.2f} s" for start, end in record.spans())
        return [cells.get(column) for column in columns]

    yield "\ufeff"  # without it, Excel does not read UTF-8
    yield from csv_lines(columns, map(row, records()))


def coco(records: Records) -> Iterator[str]:
    """A data set with a polygon for each object. A video's frames are images of their own."""

    def frames() -> Iterator[tuple[int, tuple[Record, dict]]]:
        return enumerate(
            ((x, frame) for x in records() if "coco" in x.kinds for frame in x.frames), 1
        )

    images = (
        dict(
            id=number,
            file_name=f"{frame_stem(x.name, frame['number'])}.jpg" if x.is_video else x.name,
            width=x.facts["width"],
            height=x.facts["height"],
        )
        for number, (x, frame) in frames()
    )
    objects = ((number, found) for number, (_, frame) in frames() for found in frame["objects"])
    annotations = (
        dict(id=number, image_id=image, category_id=1, segmentation=[x["outline"]], iscrowd=0)
        | dict(bbox=x["box"], area=x["area"], score=x["confidence"])
        for number, (image, x) in enumerate(objects, 1)
    )
    info = dict(description=f"Model-labelled by cisnet-mmseg {__version__}")
    head = dict(info=info, licenses=[], categories=[dict(id=1, name=CLASS_NAME)])
    return _json_with_lists(head, images=images, annotations=annotations)


def megadetector(records: Records) -> Iterator[str]:
    """MegaDetector's batch output, version 1.6."""

    def image(record: Record) -> dict[str, Any]:
        if not record.frames:
            return dict(file=record.name, failure=record.blocked or record.error, detections=None)
        sides = [record.facts["width"], record.facts["height"]] * 2
        detections = [
            dict(category="1", conf=x["confidence"])
            | dict(bbox=[int(1e6 * a / b) / 1e6 for a, b in zip(x["box"], sides, strict=True)])
            | (dict(frame_number=frame["number"]) if record.is_video else {})
            for frame in record.frames
            for x in frame["objects"]
        ]
        found = dict(file=record.name, detections=detections)
        if record.is_video:
            numbers = [frame["number"] for frame in record.frames]
            return dict(found, frame_rate=record.facts["frame_rate"], frames_processed=numbers)
        return found

    thresholds = dict(typical_detection_threshold=0.5, conservative_detection_threshold=0.2)
    info = dict(format_version="1.6", detector="cisnet-mmseg", detector_metadata=thresholds)
    head = dict(info=info, detection_categories={"1": CLASS_NAME})
    return _json_with_lists(head, images=map(image, records()))


def _json_with_lists(head: dict[str, Any], **lists: Iterable[Any]) -> Iterator[str]:
    yield json.dumps(head)[:-1]
    for key, items in lists.items():
        yield f', "{key}": ['
        yield from (f"{',' * bool(i)}\n{json.dumps(item)}" for i, item in enumerate(items))
        yield "]"
    yield "}\n"
