"""``cisnet serve``."""

import argparse

import numpy as np

from ..web.service import Limits, make_app
from .listening import Listener, add_address_arguments
from .model_options import add_predictor_arguments, model_choice
from .options import positive


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_address_arguments(parser, 8000)
    for key, about in (
        ("megabytes", "of one upload"),
        ("megapixels", "of one image"),
        ("requests", "under way at one time; more are refused"),
    ):
        default = getattr(Limits, key)
        about = f"{about} (default: {default})"
        parser.add_argument(f"--max-{key}", type=positive, default=default, metavar="N", help=about)
    add_predictor_arguments(parser)


def run(args: argparse.Namespace) -> None:
    listener = Listener(args)
    predictor = model_choice(args).load()
    predictor(np.zeros((64, 64, 3), np.uint8))  # the first image takes longest
    limits = Limits(args.max_megabytes, args.max_megapixels, args.max_requests)
    if listener.is_token_new:
        print(f"Send the header  Authorization: Bearer {listener.token}")
    print(f"Post images to {listener.address}predict  (Ctrl-C stops the server)", flush=True)
    listener.run(make_app(lambda: predictor, listener.token, limits))
