"""The flags of the commands that run a ``Predictor``."""

import argparse

from ..inference.runtimes import RUNTIMES
from ..jobs.model import DECISIVE, OTHERS, ModelChoice
from .options import add_device_argument, add_model_arguments, add_search_arguments, positive


def add_predictor_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds a flag for each of its arguments."""
    group = add_model_arguments(parser, ", an export")
    add_search_arguments(group)
    group.add_argument("--threshold", type=float, help="for the masks (default: the model's, 0.5)")
    add_device_argument(group)
    group.add_argument("--runtime", choices=RUNTIMES, help="default: the fastest that is installed")
    group.add_argument("--precision", choices=["auto", "float32"], help="auto may use bfloat16")
    group.add_argument(
        "--batch-size", type=positive, default=1, metavar="N", help="images at a time, for a GPU"
    )
    group.add_argument("--threads", type=positive, metavar="N", help="default: one for each core")


def model_choice(args: argparse.Namespace) -> ModelChoice:
    settings = {key: getattr(args, key) for key in (*DECISIVE, *OTHERS)}
    return ModelChoice(args.model, args.checkpoint, settings)
