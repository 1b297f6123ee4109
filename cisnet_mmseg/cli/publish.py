"""``cisnet publish``."""

import argparse
from pathlib import Path

from ..process import importing
from .options import add_overwrite_argument


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("checkpoint", help="a checkpoint, or a work folder for its latest one")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="a .safetensors")
    parser.add_argument("--name", help="the model's name (default: its work folder's)")
    parser.add_argument("--licence", "--license", metavar="TEXT", help="the terms of its use")
    parser.add_argument("--config", help="describes weights that have no description")
    add_overwrite_argument(parser)


def run(args: argparse.Namespace) -> None:
    with importing():
        from ..apis import publish

    settings = dict(config=args.config, name=args.name, licence=args.licence)
    found = publish(args.checkpoint, args.out, overwrite=args.overwrite, **settings)
    print(f"Wrote {args.out} ({args.out.stat().st_size / 1e6:.1f} MB).")
    if found:
        print(f"Name: {found.name!r}. Licence: {found.licence!r}.")
    else:
        print("It does not describe its model. Share its config with it, or add --config.")
