"""Parses the command line and turns users' mistakes into short messages."""

import argparse
import logging
import re
import sys
from collections.abc import Sequence
from importlib import import_module

from .. import __version__
from ..errors import InputError
from ..process import importing, own_the_process, tune_decoders, tune_process

COMMANDS = {
    "predict": "find the objects in photos and videos",
    "demo": "train a small CISNet on generated images, with no download",
    "train": "train a model from a config",
    "test": "score a checkpoint on the test sets",
    "score": "score saved maps against masks",
    "check-data": "say what is in the data and what is wrong with it",
    "inspect": "draw what CISNet's head computes for one image",
    "export": "write a model as ONNX or OpenVINO, in float32 or int8",
    "publish": "turn a checkpoint into a small safetensors file",
    "config": "list the shipped configs, or write one out in full",
}
WITHOUT_A_MODEL = ("score", "check-data", "config")


def console(*command: str) -> int:
    """:func:`main` as a whole process, on ``command`` and then the command line."""
    own_the_process()
    log = logging.getLogger("cisnet_mmseg")
    log.setLevel(logging.INFO)
    log.addHandler(logging.StreamHandler())
    log.propagate = False
    return main([*command, *sys.argv[1:]])


def main(argv: Sequence[str]) -> int:
    """Runs one command and returns its exit status."""
    parser = argparse.ArgumentParser("cisnet", description="Camouflaged object detection.")
    parser.add_argument("--version", action="version", version=f"cisnet-mmseg {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, about in COMMANDS.items():
        commands.add_parser(name, help=about, description=f"{about[0].upper()}{about[1:]}.")
    name = parser.parse_args(argv[:1]).command
    (tune_decoders if name in WITHOUT_A_MODEL else tune_process)()
    try:
        with importing():
            command = import_module(f"{__package__}.{name.replace('-', '_')}")
        command.add_arguments(commands.choices[name])
        return command.run(commands.choices[name].parse_args(argv[1:])) or 0
    except (InputError, OSError) as error:
        # A data loader's worker sends its error with the traceback in front.
        message = re.split(rf"{InputError.__module__}\.\w+Error: ", str(error))[-1].strip()
    except ImportError as error:
        if "libGL" not in str(error) and "libg" not in str(error):
            raise
        message = (
            f"{error}\nOpenCV needs it. On Debian or Ubuntu: apt-get install libgl1 libglib2.0-0"
        )
    except KeyboardInterrupt:
        return 130
    print(f"cisnet {name}: error: {message}", file=sys.stderr)
    return 1
