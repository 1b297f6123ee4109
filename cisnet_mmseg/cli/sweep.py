"""``cisnet sweep``."""

import argparse
from pathlib import Path

from ..data.options import DataOptions
from ..io.outputs import OutputFolder
from ..process import importing
from ..reports.figures import FILES
from ..reports.write import check_report, write_report
from ..scoring.plan import plan
from ..zoo.shipped import model_title
from .options import add_device_argument, add_overwrite_argument, seed
from .run_options import add_config_options
from .tables import add_table_arguments, empty_table, tabulate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("configs", nargs="+", metavar="CONFIG", help="files, or shipped names")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="for the runs, maps and report"
    )
    parser.add_argument(
        "--seeds", nargs="+", type=seed, default=[0, 1, 2], metavar="N", help="default: 0 1 2"
    )
    parser.add_argument("--data-root", type=Path, default=Path("data"), metavar="DIR")
    for flag, verb in (("--sets", "train on"), ("--test-sets", "test on")):
        about = f"the sets to {verb} (default: each config's)"
        parser.add_argument(flag, nargs="+", default=[], metavar="SET", help=about)
    add_config_options(parser)
    add_device_argument(parser)
    add_overwrite_argument(parser)
    add_table_arguments(parser)


def run(args: argparse.Namespace) -> None:
    names = list(map(model_title, args.configs))
    args.order = args.order or names
    empty_table(args, [*names, *(path.name for path in args.out.glob("maps/*"))])
    check_report(report := OutputFolder(args.out / "report", args.overwrite))
    report.check(report.root / name for name in FILES)
    with importing():
        from ..apis import sweep

    settings = dict(seeds=args.seeds, test_sets=args.test_sets, options=args.cfg_options)
    data = DataOptions(args.data_root, sets=args.sets)
    maps = sweep(args.configs, args.out, data, device=args.device, **settings)
    write_report(tabulate(args, plan(maps, args.data_root, sets=args.test_sets), report), report)
    print(f"Wrote {report.root / 'report.html'}, and the tables beside it")
