"""``cisnet score``."""

import argparse
from pathlib import Path

from ..errors import InputError
from ..io.atomic import write_atomically
from ..io.folders import PICTURE_SUFFIXES
from ..io.outputs import OutputFolder, check_named
from ..reports.figures import FILES
from ..reports.write import FORMATS, check_report, write_report
from ..scoring.plan import plan
from .data_options import add_label_arguments, data_options
from .options import add_overwrite_argument
from .tables import add_table_arguments, tabulate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "preds", type=Path, help="a folder of maps, or a tree of <method>/[seed<N>/]<set>/"
    )
    parser.add_argument(
        "labels",
        type=Path,
        metavar="masks",
        help="a folder of masks, LabelMe files or YOLO polygons, a COCO file, or a data root",
    )
    parser.add_argument("--subset", action="store_true", help="score only the masks with a map")
    parser.add_argument("--sets", nargs="+", default=[], metavar="SET", help="only these of a tree")
    add_label_arguments(parser.add_argument_group("labels"))
    add_table_arguments(parser)
    outputs = parser.add_argument_group("files to write")
    outputs.add_argument("--report", type=Path, metavar="DIR", help="all of the following files")
    for flag, form in FORMATS.items():
        outputs.add_argument(f"--{flag}", type=Path, metavar="FILE", help=form.about)
    outputs.add_argument(
        "--figures", type=Path, metavar="DIR", help="and the curves and a grid of maps"
    )
    add_overwrite_argument(parser)


def run(args: argparse.Namespace) -> None:
    named = _named_outputs(args)
    if report := args.report and OutputFolder(args.report, args.overwrite):
        check_report(report)
    if figures := args.figures and OutputFolder(args.figures, args.overwrite):
        figures.check(args.figures / name for name in FILES)
    elif args.grid:
        raise InputError("--grid chooses the images of a figure. Add --figures DIR.")
    jobs = plan(
        args.preds, args.labels, args.subset, args.exclude, args.sets, data_options(args).labels
    )
    summary = tabulate(args, jobs, figures)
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
