"""Divides sets into COD10K's classes, or into videos."""

import re
from collections.abc import Callable

from ..errors import InputError
from .job import ScoringJob

#: As in COD10K-CAM-1-Aquatic-3-Crab-32.
_COD10K = re.compile(r"COD10K-(?:Non)?CAM-\d+-([^-/]+)-\d+-([^/]+)-\d+$")
PARTS = ("superclass", "class", "video")


def divide(jobs: list[ScoringJob], by: str) -> list[ScoringJob]:
    """Classes follow their whole set. Videos, which are sets or their sub-folders, replace it."""
    if by == "video":
        videos = [x for job in jobs for x in _parts(job, lambda name: name.rpartition("/")[0])]
        if len(videos) < 2:
            raise InputError("--by video needs each video's frames in a folder of their own.")
        if short := {run for x in videos for run in x.maps} - set.intersection(
            *(set(x.maps) for x in videos)
        ):
            raise InputError(f"{min(short)} lacks some of the videos. Add them, or use --sets.")
        return videos

    def class_of(name: str) -> str:
        found = _COD10K.search(name)
        return "/".join(found.groups()[: 1 + (by == "class")]) if found else ""

    divided = [
        x for job in jobs for x in (job, *(x for x in _parts(job, class_of) if x.set != job.set))
    ]
    if len(divided) == len(jobs):
        raise InputError(f"--by {by} needs COD10K's names, such as COD10K-CAM-1-Aquatic-3-Crab-32.")
    return divided


def _parts(job: ScoringJob, part_of: Callable[[str], str]) -> list[ScoringJob]:
    members: dict[str, list[int]] = {}
    for index, pair in enumerate(job.pairs):
        members.setdefault(part_of(pair.name), []).append(index)
    return [
        ScoringJob(
            f"{job.set}/{part}" if part else job.set,
            [job.pairs[i] for i in indices],
            {run: [maps[i] for i in indices] for run, maps in job.maps.items()},
        )
        for part, indices in sorted(members.items())
    ]
