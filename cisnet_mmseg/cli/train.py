"""``cisnet train``."""

import argparse

from ..process import importing
from .data_options import add_holdout_arguments
from .options import MODEL_NAMES, seed
from .run_options import add_run_arguments, run_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", help="a config file, or a shipped config's name")
    parser.add_argument("--resume", action="store_true", help="go on from the latest checkpoint")
    parser.add_argument("--amp", action="store_true", help="mixed precision on any hardware")
    parser.add_argument(
        "--load-from", metavar="CHECKPOINT", help=f"weights to fine-tune: {MODEL_NAMES} or a file"
    )
    parser.add_argument("--seed", type=seed, metavar="N", help="default: the config's, 0")
    add_holdout_arguments(parser)
    add_run_arguments(parser)


def run(args: argparse.Namespace) -> None:
    settings = run_settings(args)
    with importing():
        from ..apis import train

    own = {key: getattr(args, key) for key in ("load_from", "resume", "holdout", "seed", "amp")}
    train(args.config, **own, **settings)
