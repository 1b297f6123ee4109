"""The flags that say where images and labels are, and what the labels mean."""

import argparse
from dataclasses import fields
from typing import Any

from ..data.options import DataOptions
from ..data.splits import HOLDOUT_BY, OWN_DATA_HOLDOUT


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the flags that name a data root, or a user's own images and labels."""
    group = parser.add_argument_group("data")
    group.add_argument("--data-root", metavar="DIR", help="where the sets are (default: data/)")
    group.add_argument(
        "--sets", nargs="+", default=[], metavar="SET", help="which of them, such as CAMO COD10K"
    )
    group.add_argument("--images", metavar="DIR", help="your own images, in place of the sets")
    group.add_argument(
        "--masks",
        metavar="PATH",
        help="their labels: a folder of masks, LabelMe files or YOLO polygons, or a COCO file",
    )
    add_label_arguments(group)


def add_label_arguments(group: argparse._ActionsContainer) -> None:
    """Adds the flags that say which images count, and which of their labels are object."""
    group.add_argument("--empty", metavar="DIR", help="more photos, with no object in them")
    for flag, metavar, about in (
        ("--exclude", "NAME", "images to leave out, by name"),
        ("--classes", "CLASS", "the classes that are object, by name or number (default: all)"),
        ("--object-values", "VALUE", "the masks' object, such as 2, 1-20, red or 128,0,0"),
        ("--background-values", "VALUE", "the masks' background, if all the rest is object"),
        ("--ignore-values", "VALUE", "what is neither, and no part of the loss"),
    ):
        group.add_argument(flag, nargs="+", default=[], metavar=metavar, help=about)


def add_holdout_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the flags that say which training images are held out."""
    parser.add_argument(
        "--holdout",
        type=float,
        metavar="SHARE",
        help="the share of the training images to validate on instead "
        f"(default: {OWN_DATA_HOLDOUT} with --images, else the config's)",
    )
    parser.add_argument(
        "--holdout-by",
        choices=HOLDOUT_BY,
        help="what stays on one side: near-copies (scene, the default), whole sub-folders too "
        "(folder), or nothing (name)",
    )


def data_options(args: argparse.Namespace) -> DataOptions:
    """Gathers those of the flags that the command has into one value."""
    given: dict[str, Any] = vars(args) | dict(root=getattr(args, "data_root", None))
    return DataOptions(**{f.name: given[f.name] for f in fields(DataOptions) if f.name in given})
