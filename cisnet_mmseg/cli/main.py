"""Parses the command line and turns users' mistakes into short messages."""

import argparse
import re
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from .. import __version__
from ..errors import InputError
from ..process import importing, tune_decoders, tune_process
from .console import Terminated, say_error, set_up_console

COMMANDS = {
    "predict": "find the objects in photos and videos",
    "review": "look through the results in a browser, correct them, and train on them",
    "serve": "answer HTTP requests with an image's objects, map, mask or cut-out",
    "demo": "train a small CISNet on generated images, with no download",
    "train": "train a model from a config",
    "test": "score a checkpoint on the test sets",
    "score": "score saved maps against masks",
    "sweep": "train and test several configs over several seeds, into one table",
    "cost": "count a model's parameters and MACs, and time it",
    "check-data": "say what is in the data and what is wrong with it",
    "inspect": "draw what CISNet's head computes for one image",
    "export": "write a model as ONNX or OpenVINO, in float32 or int8",
    "publish": "turn a checkpoint into a small safetensors file",
    "config": "list the shipped configs, or write one out in full",
}
WITHOUT_A_MODEL = ("score", "check-data", "config")
_GOING_ON = dict(
    train=" Its checkpoints are kept, and --resume goes on.", sweep=" The same command goes on."
)
#: The package of each system library that OpenCV or torch may lack.
_LIBRARIES = dict.fromkeys(("libGL", "libglib", "libgthread", "libxcb"), "libgl1 libglib2.0-0") | {
    "libgomp": "libgomp1"
}


def console(*command: str) -> int:
    """:func:`main` as a whole process, on ``command`` and then the command line."""
    set_up_console()
    return main([*command, *sys.argv[1:]])


def main(argv: Sequence[str]) -> int:
    """Runs one command and returns its exit status."""
    parser = argparse.ArgumentParser("cisnet", description="Camouflaged object detection.")
    parser.add_argument("--version", action="version", version=f"cisnet-mmseg {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, about in COMMANDS.items():
        commands.add_parser(name, help=about, description=f"{about[0].upper()}{about[1:]}.")
    name = parser.parse_args(argv[:1]).command
    if name in WITHOUT_A_MODEL:
        tune_decoders()
    else:
        tune_process(training=name in ("train", "test", "demo", "sweep"))
    try:
        with importing():
            command = import_module(f"{__package__}.{name.replace('-', '_')}")
        command.add_arguments(commands.choices[name])
        return command.run(commands.choices[name].parse_args(argv[1:])) or 0
    except (InputError, OSError, ImportError) as error:
        # A data loader's worker sends its error with the traceback in front.
        message = re.split(rf"{InputError.__module__}\.\w+Error: ", str(error))[-1].strip()
        missing = "cannot open shared object" in message
        if library := next((key for key in _LIBRARIES if missing and key in message), None):
            message += f"\nOn Debian or Ubuntu: apt-get install {_LIBRARIES[library]}"
        elif isinstance(error, ImportError):
            raise
    except KeyboardInterrupt as stop:
        kept = _GOING_ON.get(name, "")
        say_error(name, f"stopped. The files that it had finished are whole.{kept}")
        return 128 + (signal.SIGTERM if isinstance(stop, Terminated) else signal.SIGINT)
    say_error(name, f"error: {message}")
    return 1
