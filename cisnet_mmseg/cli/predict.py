"""``cisnet predict``."""

import argparse
import sys
from collections import Counter
from pathlib import Path

from .. import Predictor
from ..errors import InputError, listing
from ..inference.batch import run_plan
from ..inference.jobs import ENDINGS, plan_jobs
from ..inference.runtimes import RUNTIMES
from ..io.outputs import OutputFolder, check_writable
from .options import (
    add_device_argument,
    add_model_arguments,
    add_overwrite_argument,
    add_search_arguments,
    positive,
)

KINDS = {
    "masks": "a binary mask",
    "overlays": "the image with the objects marked",
    "cutouts": "the objects on a transparent ground",
    "json": "each object's box, area and confidence",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="+", type=Path, metavar="INPUT", help="images, videos or folders of them"
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="for the maps, as <stem>.png"
    )
    for kind, about in KINDS.items():
        parser.add_argument(
            f"--{kind}", action="store_true", help=f"<stem>{ENDINGS[kind]}: {about}"
        )
    parser.add_argument("--threshold", type=float, help="for the masks (default: the model's, 0.5)")
    add_search_arguments(parser)
    add_overwrite_argument(parser)
    group = add_model_arguments(parser, ", an export")
    add_device_argument(group)
    group.add_argument("--runtime", choices=RUNTIMES, help="default: the fastest that is installed")
    group.add_argument("--precision", choices=["auto", "float32"], help="float32 is slower")
    group.add_argument(
        "--batch-size", type=positive, default=1, metavar="N", help="images at a time, for a GPU"
    )
    group.add_argument("--threads", type=positive, metavar="N", help="default: one for each core")


def run(args: argparse.Namespace) -> None:
    out = OutputFolder(args.out, args.overwrite)
    check_writable(args.out)
    plan = plan_jobs(args.inputs, out, [kind for kind in KINDS if getattr(args, kind)])
    if plan.others:
        counts = Counter(file.suffix.lower() or "with no suffix" for file in plan.others)
        found = ", ".join(f"{count} {suffix}" for suffix, count in counts.most_common(5))
        print(f"Skipped files of other kinds: {found}", file=sys.stderr)
    if plan.jobs:
        if plan.failures:
            print(f"Passing over {len(plan.failures):,}, listed at the end.", file=sys.stderr)
        keys = ("runtime", "backbone", "precision", "threshold", "batch_size", "threads")
        settings = {key: getattr(args, key) for key in (*keys, "search", "min_confidence")}
        predictor = Predictor(args.model, args.checkpoint, args.device, **settings)
        done = run_plan(predictor, plan, out)
        print(f"{done:,} done with {predictor.runtime}, in {args.out}")
    elif not plan.failures:
        raise InputError(
            "There is no image or video there. Convert others, such as raw files, to JPEG."
        )
    if failures := plan.failures:
        raise InputError(f"{len(failures):,} not done:{listing(failures, len(failures))}")
