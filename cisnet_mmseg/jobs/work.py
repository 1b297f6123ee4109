"""Predicts and writes. Decoding, the network and writing overlap."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import InputError, ModelError, StorageError
from ..inference.inputs import Frame
from ..inference.prediction import Prediction
from ..inference.predictor import Predictor
from ..io.exif import time_and_place
from ..io.images import read_photo
from ..io.video import Video, VideoFrame
from ..io.video_writer import write_video
from ..parallel import ordered_map
from .layout import OutputLayout
from .outlines import outline
from .records import Record
from .writers import WRITERS, Shot

Task = tuple[Path, Record]  #: a file, and its record to fill in


def predict_photos(
    predictor: Predictor,
    tasks: Iterable[Task],
    layout: OutputLayout,
    done: Callable[[Record], None],
) -> None:
    """The stages are joined by ``map``. A loop's variable would hold each photo for too long."""
    workers = predictor.workers
    waiting: deque[Task] = deque()

    def read(task: Task) -> tuple[Task, Frame | None]:
        file, record = task
        try:
            record.facts = time_and_place(file)
            return task, Frame.of_photo(read_photo(file))
        except (InputError, StorageError) as error:  # a card's bad sector spoils one photo
            record.error = str(error)
        except MemoryError:
            record.error = f"{file} does not fit into the free memory. Shrink it."
        return task, None

    def enter(item: tuple[Task, Frame | None]) -> Frame | None:
        if item[1]:
            waiting.append(item[0])
        else:
            done(item[0][1])
        return item[1]

    def write(item: tuple[Task, Prediction]) -> Record:
        (file, record), result = item
        with _noting(file, record):
            record.frames = [write_shot(result, file, record, layout)]
        return record

    photos = filter(None, map(enter, ordered_map(read, tasks, workers, workers - 1, _pixels)))
    results = map(lambda result: (waiting.popleft(), result), predictor.stream(photos))
    for record in ordered_map(
        write, results, workers, workers - 1, lambda x: x[1].probability.size
    ):
        done(record)


def predict_video(
    predictor: Predictor,
    task: Task,
    layout: OutputLayout,
    every: float,
    progress: Callable[[float], Any],
) -> None:
    """Fills in a video's record. ``progress`` gets the share of it that is done."""
    file, record = task

    def overlays() -> Iterator[VideoFrame]:
        waiting: deque[VideoFrame] = deque()

        def enter(frame: VideoFrame) -> tuple[float, Any]:
            waiting.append(frame)
            return float(frame.time), Frame.of_pixels(frame.rgb)

        for result in predictor.track(map(enter, video.frames(every))):
            frame = waiting.popleft()
            start, end = (round(float(x), 3) for x in (frame.time, frame.time + frame.duration))
            entry = write_shot(result, file, record, layout, frame.number)
            frames.append(entry | dict(number=frame.number, time=start, end=end))
            yield frame._replace(rgb=result.overlay())
            progress(start / max(video.length, end))

    frames: list[dict[str, Any]] = []
    with _noting(file, record):
        video = Video(file)
        with layout.out.writing(layout.overlay_video(record.name)) as partial:
            write_video(partial, overlays(), video)
        record.frames = frames
        record.facts |= dict(frame_rate=round(float(video.rate), 3), time=video.recorded)
        record.error = video.damage and f"{file}: {video.damage}. Copy it again."


def write_shot(
    result: Prediction, file: Path, record: Record, layout: OutputLayout, number: int | None = None
) -> dict[str, Any]:
    """Writes the files of a photo or a frame, and returns its entry for the record."""
    objects: list[Any] = result.objects
    if "coco" in layout.asked:
        objects = [
            x | dict(outline=outline(result.mask, x["box"]).ravel().tolist()) for x in objects
        ]
    entry = dict(score=result.score, objects=objects)
    record.facts.update(zip(("height", "width"), result.mask.shape, strict=True))
    record.facts["threshold"] = result.threshold
    files = layout.files(record.name, number, empty=not objects)
    if files.keys() & {"map", "cutouts"}:
        _ = result.levels
    del result.probability  # the pictures need no more of it, and it is the largest array
    for kind, path in files.items():
        render = WRITERS[kind].render
        assert render
        layout.out.write(path, *render(Shot(result, files.get("frames", file), path)))
    return entry


@contextmanager
def _noting(file: Path, record: Record) -> Iterator[None]:
    """Lets the others go on after a failure inside it, unless they would all fail too."""
    try:
        yield
    except (ModelError, StorageError):
        raise
    except (InputError, OSError) as error:
        record.error = str(error) if str(file) in str(error) else f"{file}: {error}"


def _pixels(task: Task) -> int:
    try:
        return Frame.of_file(task[0]).pixels
    except (InputError, StorageError):  # reading it will say so
        return 0
