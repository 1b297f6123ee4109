"""Arguments that several commands share."""

import argparse

from cisnet_core.errors import InputError

OWN_DATA_HOLDOUT = 0.2


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    """Where the images and masks are."""
    group = parser.add_argument_group("data")
    group.add_argument("--data-root", metavar="DIR", help="where the sets are (default: data/)")
    group.add_argument("--images", metavar="DIR", help="your own images, in place of the sets")
    group.add_argument("--masks", metavar="DIR", help="their masks, under the same names")
    add_exclude_argument(group)


def check_folders(args: argparse.Namespace) -> None:
    """Own data needs both of its folders."""
    if bool(args.images) != bool(args.masks):
        raise InputError("--images and --masks go together. Give both.")


def add_exclude_argument(parser: argparse._ActionsContainer) -> None:
    """The way past a pair that cannot be mended."""
    parser.add_argument(
        "--exclude", nargs="+", default=[], metavar="NAME", help="images to leave out, by name"
    )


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
