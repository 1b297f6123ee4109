"""``cisnet inspect``."""

import argparse
import sys
from pathlib import Path

import cv2
import numpy as np

from ..errors import InputError
from ..inference.network import to_probability
from ..io.atomic import write_atomically
from ..io.images import read_image
from ..io.levels import to_levels
from ..process import importing
from ..reports.sheet import check_sheet, draw_sheet, overlay, shrink
from ..zoo.source import ModelSource
from .options import add_device_argument, add_model_arguments, add_overwrite_argument


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("image", type=Path)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="a .png")
    add_overwrite_argument(parser)
    add_device_argument(add_model_arguments(parser))


def run(args: argparse.Namespace) -> None:
    if args.out.suffix.lower() != ".png" or args.out.resolve() == args.image.resolve():
        raise InputError(f"Cannot write {args.out}. Name a .png that is not the image.")
    check_sheet(args.out, args.overwrite)
    rgb = read_image(args.image)
    with importing():
        from ..apis.load import load_model
        from ..apis.torch_network import as_network
        from ..models.inspection import trace_head

    loaded = load_model(ModelSource.find(args.model, args.checkpoint, args.backbone), args.device)
    model, looks = as_network(loaded), []
    print(f"Running with torch on {model.setting}.", file=sys.stderr)
    inputs = model.prepare(rgb)[None]
    rows = trace_head(loaded.segmentor.decode_head, lambda: looks.extend(model.network(inputs)))
    probability = to_probability(looks[0].logits, rgb.shape, model.align_corners)
    size = shrink(rgb).shape[1::-1]
    first = [
        ("Image", rgb),
        ("Probability", to_levels(probability)),
        ("Mask", overlay(rgb, probability > model.threshold)),
    ]
    heat = [(title, [(text, _heat(x, size)) for text, x in tiles]) for title, tiles in rows]
    write_atomically(args.out, draw_sheet([("One look, before any check", first), *heat]))
    print(f"Wrote {args.out}")


def _heat(activity: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    """RGB colours over the map's own range."""
    low, high = np.percentile(activity, (0.5, 99.5))  # the border's padding makes outliers
    share = np.clip((cv2.resize(activity, size) - low) / max(high - low, 1e-12), 0, 1)
    return cv2.applyColorMap(to_levels(share), cv2.COLORMAP_INFERNO)[..., ::-1]
