"""``cisnet score``."""

import argparse
from pathlib import Path

from ..errors import InputError, printable
from ..io.atomic import write_atomically
from ..io.folders import PICTURE_SUFFIXES
from ..io.outputs import OutputFolder, check_named
from ..metrics import KEYS, PAPER_MEASURES, check_measures
from ..parallel import default_workers
from ..reports.summary import Summary, check_baseline
from ..reports.text import interval_tables, score_table
from ..reports.write import FORMATS, check_report, write_report
from ..scoring.plan import plan
from ..scoring.run import score_jobs
from .data_options import add_label_arguments, data_options
from .options import add_overwrite_argument, positive


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("preds", type=Path, help="a folder of maps, or a tree of <method>/<set>/")
    parser.add_argument(
        "labels",
        type=Path,
        metavar="masks",
        help="a folder of masks, LabelMe files or YOLO polygons, a COCO file, or a data root",
    )
    parser.add_argument("--subset", action="store_true", help="score only the masks with a map")
    parser.add_argument("--sets", nargs="+", default=[], metavar="SET", help="only these of a tree")
    add_label_arguments(parser.add_argument_group("labels"))
    parser.add_argument(
        "--measures",
        nargs="+",
        default=PAPER_MEASURES,
        metavar="KEY",
        help=f"the tables' columns: all, or any of {', '.join(KEYS)}",
    )
    parser.add_argument("--baseline", metavar="METHOD", help="to compare with (default: the best)")
    parser.add_argument("--digits", type=positive, default=3, help="decimals in the tables")
    parser.add_argument("--workers", type=positive, default=default_workers(), help="threads")
    outputs = parser.add_argument_group("files to write")
    outputs.add_argument("--report", type=Path, metavar="DIR", help="all of the following")
    for flag, form in FORMATS.items():
        outputs.add_argument(f"--{flag}", type=Path, metavar="FILE", help=form.about)
    add_overwrite_argument(parser)


def run(args: argparse.Namespace) -> None:
    measures = check_measures(args.measures)
    named = _named_outputs(args)
    if report := args.report and OutputFolder(args.report, args.overwrite):
        check_report(report)
    jobs = plan(
        args.preds, args.labels, args.subset, args.exclude, args.sets, data_options(args).labels
    )
    check_baseline(args.baseline, list(dict.fromkeys(m for job in jobs for m in job.maps)))
    for line in (line for job in jobs for note in job.notes for line in note.splitlines()):
        print(printable(line))

    results = score_jobs(jobs, args.workers)
    summary = Summary(results, measures, args.baseline, args.digits)
    for name, method, scores in summary.rows():
        if scores.resized:
            print(printable(f"{method} on {name}: {scores.resized:,} maps resized to their masks"))
    print(f"\n{score_table(summary)}\n\n{interval_tables(summary)}")
    for flag, path in named:
        write_atomically(path, FORMATS[flag].render(summary).encode())
        print(f"Wrote {path}")
    if report:
        write_report(summary, report)
        print(f"Wrote {args.report / 'report.html'}, and the other files beside it")


def _named_outputs(args: argparse.Namespace) -> list[tuple[str, Path]]:
    """Each file that a flag names, checked before the work starts."""
    named = [(flag, getattr(args, flag)) for flag in FORMATS if getattr(args, flag)]
    taken = [args.report / form.file_name for form in FORMATS.values()] if args.report else []
    for flag, path in named:
        if path.suffix.lower() in PICTURE_SUFFIXES:
            raise InputError(f"--{flag} writes a text file, but {path} is a picture's name.")
        if path.resolve() in map(Path.resolve, taken):
            raise InputError(f"Two outputs would be written to {path}. Give each its own file.")
        check_named(path, f"output of --{flag}", FORMATS[flag].pattern, args.overwrite)
        taken.append(path)
    return named
