"""Scores saved maps."""

from collections.abc import Sequence
from functools import partial

import cv2
import numpy as np
from tqdm import tqdm

from ..errors import InputError, listing
from ..io.images import read_map
from ..io.orientation import is_turned
from ..metrics import MapScore, measure
from ..parallel import ordered_map
from .job import ScoringJob
from .tally import Results, Tally


def score_jobs(jobs: Sequence[ScoringJob], workers: int) -> Results:
    """Scores every map, or raises an :class:`InputError` that lists all the unreadable files."""
    results: Results = {method: {} for job in jobs for method in job.maps}
    faults: list[str] = []
    total = sum(len(job.pairs) * len(job.maps) for job in jobs)
    with tqdm(total=total, unit="map", leave=False, disable=None) as bar:
        for job in jobs:
            tallies = {method: Tally(job.pairs, maps) for method, maps in job.maps.items()}
            for outcomes in ordered_map(partial(_score_image, job), range(len(job.pairs)), workers):
                for tally, outcome in zip(tallies.values(), outcomes, strict=True):
                    if isinstance(outcome, str):
                        faults.append(outcome)
                    else:
                        tally.add(*outcome)
                bar.update(len(tallies))
            if not faults:
                for method, tally in tallies.items():
                    results[method][job.set] = tally.finish()
    if faults:
        raise InputError(f"Nothing was scored, because of:{listing(dict.fromkeys(faults), 50)}")
    return results


def _score_image(job: ScoringJob, index: int) -> list[tuple[MapScore, bool] | str]:
    """Each method's score and whether its map was resized, or what is wrong with a file."""
    try:
        mask = job.pairs[index].read_mask()
    except InputError as error:
        return [str(error)] * len(job.maps)
    outcomes: list[tuple[MapScore, bool] | str] = []
    for maps in job.maps.values():
        try:
            levels, resized = read_map_for(maps[index], mask)
            outcomes.append((measure(levels, mask), resized))
        except InputError as error:
            outcomes.append(str(error))
    return outcomes


def read_map_for(path: str, mask: np.ndarray) -> tuple[np.ndarray, bool]:
    """A map at its mask's size, and whether it had to be resized (bilinearly)."""
    levels = read_map(path)
    if levels.shape == mask.shape:
        return levels, False
    if is_turned(levels.shape, mask.shape):
        raise InputError(
            f"{path} has its mask's sides swapped. Turn it, or leave it out with --exclude."
        )
    return cv2.resize(levels, mask.shape[::-1], interpolation=cv2.INTER_LINEAR), True
