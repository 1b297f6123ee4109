"""``cisnet config``."""

import argparse
import re
from pathlib import Path

from ..errors import InputError
from ..io.atomic import write_atomically
from ..io.outputs import check_named
from ..zoo.configs import read_config
from ..zoo.shipped import MODELS, shipped_configs
from .options import add_overwrite_argument


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", help="a shipped config, or a file (default: list them)")
    parser.add_argument("--out", type=Path, metavar="FILE", help="a new .py (default: print it)")
    add_overwrite_argument(parser)


def run(args: argparse.Namespace) -> None:
    if not args.name:
        if args.out:
            raise InputError("--out needs a config's name. `cisnet config` lists them.")
        print(*(f"{name} ({config})" for name, config in MODELS.items()), sep="\n")
        print(*shipped_configs(), sep="\n")
        return
    text = read_config(args.name, run_imports=False).pretty_text
    if not args.out:
        print(text, end="")
    elif args.out.suffix != ".py":
        raise InputError(f"Cannot write {args.out}. Name a .py file.")
    else:
        # A config is written to be edited, so only the very same text is an earlier output.
        check_named(
            args.out, "copy of that config", re.escape(text.encode()) + rb"\Z", args.overwrite
        )
        write_atomically(args.out, text.encode())
        print(f"Wrote {args.out}")
