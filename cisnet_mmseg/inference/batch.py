"""Runs a plan: decoding, the network and writing overlap. Only a failing disk stops it."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from tqdm import tqdm

from ..errors import ImageError, InputError, ModelError, StorageError
from ..io.images import read_photo
from ..io.outputs import OutputFolder
from ..io.video import Video, write_video
from ..parallel import ordered_map
from .inputs import Frame
from .jobs import PredictionJob, PredictionPlan
from .prediction import Prediction
from .predictor import Predictor
from .writers import write_outputs


def run_plan(predictor: Predictor, plan: PredictionPlan, out: OutputFolder) -> int:
    """Returns how many inputs are done, and adds the others to the plan's failures."""
    videos: list[tuple[PredictionJob, Video]] = []
    images = [job for job in plan.jobs if "video" not in job.outputs]
    before = len(plan.failures)
    for job in (job for job in plan.jobs if "video" in job.outputs):
        try:
            videos.append((job, Video(job.file)))
        except InputError as error:
            plan.failures.append(str(error))
    total = len(images) + sum(video.length for _, video in videos)
    with tqdm(total=total, unit="image", disable=None, leave=False) as bar:
        _run_images(predictor, images, plan.failures, out, bar)
        for job, video in videos:
            with _noting(job, plan.failures), out.writing(job.outputs["video"]) as partial:
                write_video(partial, _overlays(predictor, video, bar), video.rate)
    return len(plan.jobs) - (len(plan.failures) - before)


@contextmanager
def _noting(job: PredictionJob, failures: list[str]) -> Iterator[None]:
    """Lets the others go on after a failure inside it, unless they would all fail too."""
    try:
        yield
    except (ModelError, StorageError):
        raise
    except (InputError, OSError) as error:
        failures.append(str(error) if str(job.file) in str(error) else f"{job.file}: {error}")


def _run_images(
    predictor: Predictor,
    jobs: list[PredictionJob],
    failures: list[str],
    out: OutputFolder,
    bar: tqdm,
) -> None:
    """The stages are joined by ``map``. A loop's variable would hold each photo for too long."""
    workers = predictor.workers
    waiting: deque[PredictionJob] = deque()

    def read(job: PredictionJob) -> tuple[PredictionJob, Frame] | None:
        try:
            return job, Frame.of_photo(read_photo(job.file))
        except (ImageError, StorageError) as error:  # a card's bad sector spoils one photo
            failures.append(str(error))
        except MemoryError:
            failures.append(f"{job.file} does not fit into the free memory. Shrink it.")
        bar.update()
        return None

    def enter(item: tuple[PredictionJob, Frame]) -> Frame:
        waiting.append(item[0])
        return item[1]

    def write(item: tuple[PredictionJob, Prediction]) -> None:
        with _noting(item[0], failures):
            write_outputs(*item, out)

    photos = filter(None, ordered_map(read, jobs, workers, workers - 1, _pixels))
    results = map(lambda result: (waiting.popleft(), result), predictor.stream(map(enter, photos)))
    for _ in ordered_map(write, results, workers, workers - 1, lambda x: x[1].probability.size):
        bar.update()


def _pixels(job: PredictionJob) -> int:
    try:
        return Frame.of_file(job.file).pixels
    except (ImageError, StorageError):  # reading it will say so
        return 0


def _overlays(predictor: Predictor, video: Video, bar: tqdm) -> Iterator[np.ndarray]:
    for result in predictor.stream(map(Frame.of_pixels, video.frames())):
        yield result.overlay()
        bar.update()
