"""``cisnet export``."""

import argparse
import sys
from pathlib import Path

from ..process import importing
from .options import add_model_arguments, add_overwrite_argument, positive


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help="an .onnx, or an .xml for OpenVINO"
    )
    parser.add_argument(
        "--int8", type=Path, metavar="DIR", help="quantise an .xml, calibrated on these images"
    )
    parser.add_argument(
        "--samples", type=positive, default=32, metavar="N", help="how many of them (default: 32)"
    )
    add_overwrite_argument(parser)
    add_model_arguments(parser).add_argument(
        "--device", choices=["cpu"], help="an export is made and checked on the CPU, in float32"
    )


def run(args: argparse.Namespace) -> None:
    with importing():
        from ..apis import export

    print("Exporting on the CPU in float32.", file=sys.stderr)
    settings = dict(backbone=args.backbone, int8=args.int8, samples=args.samples)
    difference = export(args.out, args.model, args.checkpoint, overwrite=args.overwrite, **settings)
    how = "on average" if args.int8 else "at most"
    print(f"Wrote {args.out}. Its probabilities differ from PyTorch's by {difference:.1g} {how}.")
