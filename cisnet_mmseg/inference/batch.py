"""Runs a plan: decoding, the network and writing overlap, and a bad file stops nothing."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from tqdm import tqdm

from ..errors import InputError
from ..io.images import read_image
from ..io.video import Video, write_video
from ..parallel import default_workers, ordered_map
from ..reports.sheet import highlight
from .jobs import Job, Plan
from .prediction import Prediction
from .predictor import Predictor
from .writers import write_outputs


def run_plan(predictor: Predictor, plan: Plan) -> int:
    """Returns how many inputs are done, and adds the others to the plan's failures."""
    videos: list[tuple[Job, Video]] = []
    images = [job for job in plan.jobs if "video" not in job.outputs]
    before = len(plan.failures)
    for job in (job for job in plan.jobs if "video" in job.outputs):
        try:
            videos.append((job, Video(job.file)))
        except InputError as error:
            plan.failures.append(str(error))
    total = len(images) + sum(video.length for _, video in videos)
    with tqdm(total=total, unit="image", disable=None, leave=False) as bar:
        predictor.expect(total)
        _run_images(predictor, images, plan, bar)
        for job, video in videos:
            try:
                write_video(job.outputs["video"], _overlays(predictor, video, bar), video.rate)
            except (InputError, OSError) as error:
                plan.failures.append(str(error))
    return len(plan.jobs) - (len(plan.failures) - before)


def _beside(
    predictor: Predictor, items: Iterable[tuple[Any, np.ndarray]]
) -> Iterator[tuple[Any, np.ndarray, Prediction]]:
    """Each labelled image with its result. ``tee`` would hold dozens of images for too long."""
    waiting: deque[tuple[Any, np.ndarray]] = deque()

    def images() -> Iterator[np.ndarray]:
        for item in items:
            waiting.append(item)
            yield item[1]

    for prediction in predictor.stream(images()):
        yield *waiting.popleft(), prediction


def _run_images(predictor: Predictor, jobs: list[Job], plan: Plan, bar: tqdm) -> None:
    workers = default_workers()

    def read(job: Job) -> tuple[Job, np.ndarray] | None:
        try:
            return job, read_image(job.file)
        except InputError as error:
            plan.failures.append(str(error))
            bar.update()
            return None

    def write(item: tuple[Job, np.ndarray, Prediction]) -> str | None:
        try:
            write_outputs(*item)
        except OSError as error:
            return f"{item[0].file}: {error}. Check --out and the free space."
        return None

    decoded = filter(None, ordered_map(read, jobs, workers, ahead=workers - 1))
    for failure in ordered_map(write, _beside(predictor, decoded), workers, ahead=workers - 1):
        plan.failures += [failure] if failure else []
        bar.update()


def _overlays(predictor: Predictor, video: Video, bar: tqdm) -> Iterator[np.ndarray]:
    for _, frame, prediction in _beside(predictor, enumerate(video.frames())):
        yield highlight(frame, prediction.mask)
        bar.update()
