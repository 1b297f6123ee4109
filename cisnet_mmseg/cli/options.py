"""Arguments that several commands share."""

import argparse

from ..zoo.shipped import MODELS

MODEL_NAMES = ", ".join(MODELS)


def positive(text: str) -> int:
    """An argument type."""
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not 1 or more")
    return int(text)


def seed(text: str) -> int:
    """An argument type."""
    if not 0 <= int(text) < 2**32:
        raise argparse.ArgumentTypeError(f"{text} is not from 0 to {2**32 - 1}")
    return int(text)


def add_overwrite_argument(parser: argparse.ArgumentParser) -> None:
    """Adds ``--overwrite``."""
    parser.add_argument(
        "--overwrite", action="store_true", help="also replace files that are no earlier outputs"
    )


def add_device_argument(parser: argparse._ActionsContainer) -> None:
    """Adds ``--device``."""
    parser.add_argument("--device", help="cpu, cuda or cuda:N (default: a GPU, if there is one)")


def add_search_arguments(parser: argparse._ActionsContainer) -> None:
    """Adds ``--search`` and ``--min-confidence``."""
    parser.add_argument(
        "--search",
        choices=["fast", "normal", "thorough"],
        help="one look; a zoom on each candidate, which the shipped models do by default; or tiles "
        "as well, for small objects in large photos",
    )
    parser.add_argument(
        "--min-confidence",
        type=float,
        metavar="P",
        help="how sure to be of an object (default: 0.5); lower misses less, and errs more",
    )


def add_model_arguments(parser: argparse.ArgumentParser, also: str = "") -> argparse._ArgumentGroup:
    """Adds the flags that say which trained model to use."""
    group = parser.add_argument_group("model")
    group.add_argument(
        "--model",
        help=f"{MODEL_NAMES}, a work folder, weights{also} or a config (default: small)",
    )
    group.add_argument("--checkpoint", metavar="FILE", help="the weights, alone or for that config")
    group.add_argument("--backbone", metavar="FILE", help="DINOv2's weights, in place of the hub's")
    return group
