"""``cisnet export``."""

import argparse
from pathlib import Path

from .options import add_model_arguments, positive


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
    add_model_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from ..apis import export

    settings = dict(backbone=args.backbone, int8=args.int8, samples=args.samples)
    difference = export(args.out, args.model, args.checkpoint, **settings)
    how = "on average" if args.int8 else "at most"
    print(f"Wrote {args.out}. Its probabilities differ from PyTorch's by {difference:.1g} {how}.")
