"""The flags that say where images and masks are."""

import argparse

from ..data.options import DataOptions


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the flags that name a data root, or a user's own folders."""
    group = parser.add_argument_group("data")
    group.add_argument("--data-root", metavar="DIR", help="where the sets are (default: data/)")
    group.add_argument("--images", metavar="DIR", help="your own images, in place of the sets")
    group.add_argument("--masks", metavar="DIR", help="their masks, under the same names")
    add_exclude_argument(group)


def add_exclude_argument(parser: argparse._ActionsContainer) -> None:
    """Adds ``--exclude``, which leaves out images that cannot be mended."""
    parser.add_argument(
        "--exclude", nargs="+", default=[], metavar="NAME", help="images to leave out, by name"
    )


def data_options(args: argparse.Namespace) -> DataOptions:
    """Those flags as one value."""
    return DataOptions(args.data_root, args.images, args.masks, args.exclude)
