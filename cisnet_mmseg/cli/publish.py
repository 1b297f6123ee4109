"""``cisnet publish``."""

import argparse
from pathlib import Path

from ..errors import InputError
from ..zoo.shipped import find_checkpoint


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("checkpoint")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="a .safetensors")


def run(args: argparse.Namespace) -> None:
    if args.out.suffix != ".safetensors":
        raise InputError(f"Cannot write {args.out}. The name must end in .safetensors.")
    checkpoint = find_checkpoint(args.checkpoint)
    from ..engine.weight_files import read_checkpoint, write_weights

    write_weights(read_checkpoint(checkpoint), args.out)
    print(f"Wrote {args.out} ({args.out.stat().st_size / 1e6:.1f} MB). Share its config with it.")
