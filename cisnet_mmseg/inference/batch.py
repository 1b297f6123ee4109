"""Runs a plan: decoding, the network and writing overlap, and a bad file stops nothing."""

from collections import deque
from collections.abc import Iterator

import numpy as np
from tqdm import tqdm

from ..errors import InputError
from ..io.images import read_photo
from ..io.video import Video, write_video
from ..parallel import default_workers, ordered_map
from .inputs import Frame
from .jobs import PredictionJob, PredictionPlan
from .prediction import Prediction
from .predictor import Predictor
from .writers import write_outputs


def run_plan(predictor: Predictor, plan: PredictionPlan) -> int:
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
        _run_images(predictor, images, plan, bar)
        for job, video in videos:
            try:
                write_video(job.outputs["video"], _overlays(predictor, video, bar), video.rate)
            except (InputError, OSError) as error:
                plan.failures.append(str(error))
    return len(plan.jobs) - (len(plan.failures) - before)


def _run_images(
    predictor: Predictor, jobs: list[PredictionJob], plan: PredictionPlan, bar: tqdm
) -> None:
    workers = default_workers()
    waiting: deque[PredictionJob] = deque()

    def read(job: PredictionJob) -> tuple[PredictionJob, Frame] | None:
        try:
            return job, Frame.of_photo(read_photo(job.file))
        except (InputError, OSError) as error:
            plan.failures.append(str(error))
            bar.update()
            return None

    def enter(item: tuple[PredictionJob, Frame]) -> Frame:
        waiting.append(item[0])
        return item[1]

    def write(item: tuple[PredictionJob, Prediction]) -> str | None:
        try:
            write_outputs(*item)
        except OSError as error:
            return f"{item[0].file}: {error}. Check --out and the free space."
        return None

    frames = map(enter, filter(None, ordered_map(read, jobs, workers, ahead=workers - 1)))
    results = map(lambda result: (waiting.popleft(), result), predictor.stream(frames))
    for failure in ordered_map(write, results, workers, ahead=workers - 1):
        plan.failures += [failure] if failure else []
        bar.update()


def _overlays(predictor: Predictor, video: Video, bar: tqdm) -> Iterator[np.ndarray]:
    for result in predictor.stream(map(Frame.of_pixels, video.frames())):
        yield result.overlay()
        bar.update()
