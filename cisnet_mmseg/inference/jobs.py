"""Which file each input becomes. Nothing of a user's is ever in a job's way."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import filterfalse
from pathlib import Path

from ..io.folders import PICTURE_SUFFIXES, walk
from ..io.outputs import REMEDY, OutputFolder
from ..io.png import is_signed
from ..io.video import VIDEO_SUFFIXES

LONGEST_NAME = 255
#: What follows the stem in each kind of output.
ENDINGS = {
    "map": ".png",
    "masks": ".mask.png",
    "overlays": ".overlay.png",
    "cutouts": ".cutout.png",
    "json": ".objects.json",
    "video": ".overlay.mp4",
}


@dataclass(frozen=True)
class PredictionJob:
    """An input, and its outputs by kind."""

    file: Path
    outputs: dict[str, Path]


@dataclass
class PredictionPlan:
    """The jobs, a line for each input that cannot be one, and the files that are no pictures."""

    jobs: list[PredictionJob] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    others: list[Path] = field(default_factory=list)


def plan_jobs(inputs: Sequence[Path], out: OutputFolder, kinds: Sequence[str]) -> PredictionPlan:
    """Plans a map for each image, with the other ``kinds``, and an overlay for each video."""
    plan = PredictionPlan()
    jobs: dict[tuple[str, Path], PredictionJob] = {}
    for file, name in _files(inputs, plan):
        wanted = ["video"] if file.suffix.lower() in VIDEO_SUFFIXES else ["map", *kinds]
        outputs = {kind: out.root / name.with_name(name.stem + ENDINGS[kind]) for kind in wanted}
        jobs.setdefault((os.path.realpath(file), name), PredictionJob(file, outputs))

    claims = defaultdict(list)
    for job in jobs.values():
        for path in job.outputs.values():
            claims[_folded_path(path)].append(job.file)
    sources = {file for file, _ in jobs}
    for job in jobs.values():
        try:
            fault = _conflict(job, out, claims, sources)
        except OSError as error:
            fault = str(error)
        if fault:
            plan.failures.append(f"{job.file}: {fault}")
        else:
            plan.jobs.append(job)
    return plan


def _files(inputs: Sequence[Path], plan: PredictionPlan) -> Iterator[tuple[Path, Path]]:
    """Each file, and its path inside the folder that was named."""
    for path in inputs:
        if not os.path.lexists(path):
            plan.failures.append(f"{path}: there is no such file or folder. Check the path.")
        elif not path.is_dir():
            yield path, Path(path.name)
        else:
            tree = walk(path, lambda error: plan.failures.append(str(error)))
            files = (parent / name for parent, _, names in tree for name in names)
            for file in filterfalse(_is_ours, files):
                if file.suffix.lower() in PICTURE_SUFFIXES | VIDEO_SUFFIXES:
                    yield file, file.relative_to(path)
                else:
                    plan.others.append(file)


def _is_ours(path: Path) -> bool:
    """Whether it is some earlier run's output, and so no photo to predict on."""
    return path.name.endswith((ENDINGS["json"], ENDINGS["video"])) or is_signed(path)


def _folded_path(path: Path) -> str:
    """The path without its case or accent encoding, which some file systems ignore."""
    return unicodedata.normalize("NFC", str(path)).casefold()


def _conflict(
    job: PredictionJob, out: OutputFolder, claims: dict[str, list[Path]], sources: set[str]
) -> str | None:
    for path in job.outputs.values():
        if rivals := [file for file in claims[_folded_path(path)] if file is not job.file]:
            return f"{rivals[0]} would be written to {path} too. Rename one, or run them apart."
        if len(os.fsencode(path.name)) > LONGEST_NAME:
            return f"its output's name would be longer than {LONGEST_NAME} bytes. Rename it."
        if os.path.lexists(path) and os.path.realpath(path) in sources:
            return f"its output {path} is an input. Give another --out."
        if not out.may_write(path):
            return f"{path} is there already, and is no unchanged output of ours. {REMEDY}"
    return None
