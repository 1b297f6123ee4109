"""``cisnet export``."""

import argparse
from pathlib import Path

from ..errors import InputError
from ..io.folders import list_pictures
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
    from ..inference.source import ModelSource

    source, images = ModelSource(args.model, args.checkpoint, args.backbone), []
    if args.int8:
        found = [paths[0] for paths in list_pictures(args.int8).pictures.values()]
        if not found:
            raise InputError(f"{args.int8} holds no images. Give photos like those to predict on.")
        count = min(args.samples, len(found))
        images = [found[i * len(found) // count] for i in range(count)]
    from ..apis.exporting import export

    difference = export(source, args.out, images)
    how = "on average" if images else "at most"
    print(f"Wrote {args.out}. Its probabilities differ from PyTorch's by {difference:.1g} {how}.")
