"""``cisnet predict``."""

import argparse
import math
import sys
from contextlib import closing
from pathlib import Path

from ..errors import InputError, listing, printable
from ..io.outputs import OutputFolder, check_writable
from ..jobs.job import Job, Outcome
from ..jobs.layout import OutputLayout
from ..jobs.plan import Plan
from ..jobs.writers import FLAGS, FORMATS, WRITERS
from .model_options import add_predictor_arguments, model_choice
from .options import add_overwrite_argument


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="+", type=Path, metavar="INPUT", help="images, videos or folders of them"
    )
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="DIR",
        help="for results.csv, and the probability maps as <stem>.png",
    )
    parser.add_argument(
        "--every",
        type=float,
        default=0,
        metavar="SECONDS",
        help="look at so few of a video's frames",
    )
    group = parser.add_argument_group("more files to write")
    for kind in FLAGS:
        about = f"{WRITERS[kind].each.format('<stem>')}: {WRITERS[kind].about}"
        group.add_argument(f"--{kind}", action="store_true", help=about)
    group.add_argument(
        "--format",
        nargs="+",
        action="extend",
        default=[],
        choices=FORMATS,
        metavar="NAME",
        help="; ".join(f"{kind} {WRITERS[kind].about}" for kind in FORMATS),
    )
    group.add_argument(
        "--skip-empty", action="store_true", help="no map or picture where nothing is found"
    )
    add_overwrite_argument(parser)
    add_predictor_arguments(parser)


def run(args: argparse.Namespace) -> None:
    if not 0 <= args.every < math.inf:
        raise InputError(f"--every is {args.every}; give a number of seconds from 0 up.")
    check_writable(args.out)
    asked = frozenset([*(kind for kind in FLAGS if getattr(args, kind)), *args.format])
    layout = OutputLayout(OutputFolder(args.out, args.overwrite), asked, args.skip_empty)

    model = model_choice(args)
    with closing(Plan(args.inputs, layout)) as plan:
        if plan.others:
            found = ", ".join(f"{count} {suffix}" for suffix, count in plan.others.most_common(5))
            print(printable(f"Skipped files of other kinds: {found}"), file=sys.stderr)
        failures = plan.failures
        if len(plan):
            outcome = Job(args.inputs, plan, model.fingerprint(), model.load, args.every).run()
            if not outcome.finished:  # an error here would make torchrun stop the other ranks
                print(f"Predicted {outcome.predicted:,} files. The last rank completes the table.")
                return
            print(*map(printable, _report(outcome, args)), sep="\n")
            failures = outcome.failures
        elif not failures:
            raise InputError(
                "There is no image or video there. Convert others, such as raw files, to JPEG."
            )
    if failures:
        raise InputError(f"{len(failures):,} not done:{listing(failures, 50)}")


def _report(outcome: Outcome, args: argparse.Namespace) -> list[str]:
    lines = [
        f"Something is in {outcome.occupied:,} of {outcome.files:,} files. "
        f"This run predicted {outcome.predicted:,}.",
        f"The table is {args.out / WRITERS['table'].whole}, with the likeliest files first.",
    ]
    if outcome.outdated:
        lines.append(f"It leaves out {outcome.outdated:,} earlier files that had other settings.")
    if not outcome.occupied and args.search != "thorough":
        lines.append("To look harder for small objects, run it again with --search thorough.")
    elif outcome.occupied and not (args.previews or args.overlays):
        lines.append("To see what was found, run it again with --previews --skip-empty.")
    elif outcome.occupied and not args.format:
        lines.append(
            f"For other programs, run it again with --format and one of: {', '.join(FORMATS)}."
        )
    return lines
