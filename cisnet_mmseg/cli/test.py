"""``cisnet test``."""

import argparse

from ..process import importing
from .options import MODEL_NAMES, add_overwrite_argument, add_search_arguments
from .run_options import add_run_arguments, run_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help=f"{MODEL_NAMES}, a work folder, weights or a config")
    parser.add_argument("checkpoint", nargs="?", help="the weights, for a config")
    parser.add_argument("--out", metavar="DIR", help="write 8-bit maps as DIR/<set>/<name>.png")
    parser.add_argument("--edges", metavar="DIR", help="write EAMNet's edge maps likewise")
    parser.add_argument("--report", metavar="DIR", help="write the tables and the HTML report")
    parser.add_argument("--tta", action="store_true", help="average over flips and scales")
    parser.add_argument("--show", action="store_true", help="show each prediction in a window")
    parser.add_argument("--show-dir", metavar="DIR", help="write each prediction over its image")
    parser.add_argument("--wait-time", type=float, default=2, help="seconds to show each")
    add_search_arguments(parser)
    add_overwrite_argument(parser)
    add_run_arguments(parser)


def run(args: argparse.Namespace) -> None:
    settings = run_settings(args)
    with importing():
        from ..apis import test

    keys = ("out", "edges", "report", "overwrite", "tta", "show", "show_dir", "wait_time")
    settings |= {key: getattr(args, key) for key in (*keys, "search", "min_confidence")}
    test(args.model, args.checkpoint, **settings)
