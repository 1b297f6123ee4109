"""Arguments that several commands share."""

import argparse


def positive(text: str) -> int:
    """An argument type."""
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not 1 or more")
    return int(text)


def add_model_arguments(parser: argparse.ArgumentParser, also: str = "") -> argparse._ArgumentGroup:
    """Which trained model to use."""
    group = parser.add_argument_group("model")
    group.add_argument(
        "--model", default="small", help=f"small (the default), base, a config's file or name{also}"
    )
    group.add_argument("--checkpoint", metavar="FILE", help="the weights, for a model of your own")
    group.add_argument("--backbone", metavar="FILE", help="DINOv2's weights, in place of the hub's")
    return group
