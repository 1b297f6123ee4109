"""The flags that shape a table of scores, and the scoring behind them."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..errors import printable
from ..io.outputs import OutputFolder
from ..metrics import KEYS, PAPER_MEASURES, check_measures
from ..parallel import default_workers
from ..reports.costs import read_costs
from ..reports.figures import find_images, write_figures
from ..reports.quotes import find_quotes
from ..reports.summary import Summary
from ..reports.text import interval_tables, score_table
from ..scoring.job import ScoringJob
from ..scoring.means import OVERALL, mean_of_videos, method_of, over_seeds
from ..scoring.parts import PARTS, divide
from ..scoring.run import score_jobs
from .options import positive


def add_table_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the flags that ``score`` and ``sweep`` share."""
    group = parser.add_argument_group("tables and figures")
    group.add_argument(
        "--measures",
        nargs="+",
        default=PAPER_MEASURES,
        metavar="KEY",
        help=f"the tables' columns: all, or any of {', '.join(KEYS)}",
    )
    group.add_argument("--baseline", metavar="METHOD", help="to compare with (default: the best)")
    group.add_argument("--digits", type=positive, default=3, help="decimals in the tables")
    group.add_argument(
        "--by", choices=PARTS, help="also score COD10K's parts, or each video and their mean"
    )
    for flag, metavar, about in (
        ("--order", "METHOD", "the rows that come first"),
        ("--quote", "ROWS", "published rows to add: a .csv file, a method such as HitNet, or all"),
        ("--grid", "IMAGE", "the figure's images (default: those where the methods differ most)"),
    ):
        group.add_argument(flag, nargs="+", default=[], metavar=metavar, help=about)
    group.add_argument("--cost", type=Path, metavar="FILE", help="columns from `cisnet cost --csv`")
    group.add_argument("--workers", type=positive, default=default_workers(), help="threads")


def empty_table(args: argparse.Namespace, runs: Sequence[str]) -> Summary:
    """Reads and checks those flags, ahead of the work."""
    return Summary(
        {method_of(run): {} for run in runs},
        check_measures(args.measures),
        args.baseline,
        args.digits,
        args.order,
        find_quotes(args.quote),
        read_costs(args.cost) if args.cost else {},
    )


def tabulate(
    args: argparse.Namespace, jobs: list[ScoringJob], figures: OutputFolder | None
) -> Summary:
    """Scores the maps, prints the tables and draws any figures."""
    table = empty_table(args, [run for job in jobs for run in job.maps])
    for line in (line for job in jobs for note in job.notes for line in note.splitlines()):
        print(printable(line))
    jobs = divide(jobs, args.by) if args.by else jobs
    images = find_images(jobs, args.grid)
    results = score_jobs(jobs, args.workers)
    for videos in results.values() if args.by == "video" else ():
        videos[OVERALL] = mean_of_videos(videos)
    summary = replace(table, results=over_seeds(results))
    for name, method, scores in summary.rows():
        if scores.resized:
            print(printable(f"{method} on {name}: {scores.resized:,} maps resized to their masks"))
    for quote in summary.quotes:
        if not quote.figures.keys() & {name.lower() for name in summary.sets}:
            sets = ", ".join(quote.figures)
            print(printable(f"{quote.method} has an empty row, since it is quoted only on: {sets}"))
    print(f"\n{score_table(summary)}\n\n{interval_tables(summary)}")
    if figures:
        write_figures(summary, figures, images)
        print(f"Wrote the curves and the grid into {figures.root}, as PDF and PNG")
    return summary
