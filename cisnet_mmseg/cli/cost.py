"""``cisnet cost``."""

import argparse
from pathlib import Path

from ..errors import InputError
from ..io.atomic import write_atomically
from ..io.outputs import check_named
from ..process import importing
from ..reports.costs import COST_HEADING, COST_PATTERN, costs_csv
from ..reports.text import align
from ..zoo.shipped import model_title
from .options import MODEL_NAMES, add_device_argument, add_overwrite_argument


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "models",
        nargs="+",
        metavar="MODEL",
        help=f"{MODEL_NAMES}, work folders, weights or configs",
    )
    parser.add_argument("--csv", type=Path, metavar="FILE", help="for `cisnet score --cost FILE`")
    add_device_argument(parser)
    add_overwrite_argument(parser)


def run(args: argparse.Namespace) -> None:
    named = {model_title(model): model for model in args.models}
    if len(named) < len(args.models):
        raise InputError("Two models have one name, which their rows would share. Rename one.")
    if args.csv:
        check_named(args.csv, "table of costs", COST_PATTERN, args.overwrite)
    with importing():
        from ..apis import cost

    costs = {name: cost(model, args.device) for name, model in named.items()}
    rows = [[name, setting, *found.cells()] for name, (found, setting) in costs.items()]
    print(align([["Model", "One look at", *COST_HEADING], *rows], left=2))
    if args.csv:
        write_atomically(args.csv, costs_csv(costs).encode())
        print(f"Wrote {args.csv}")
