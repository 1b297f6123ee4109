"""How a command behaves as a process: its streams, its log and its signals."""

import io
import logging
import os
import signal
import sys
import threading
from typing import Any

from tqdm import tqdm

from ..errors import printable
from ..process import own_the_process


class Terminated(KeyboardInterrupt):
    """SIGTERM, which then cleans up as Ctrl-C does."""


class _PatientOutput(io.TextIOWrapper):
    """Output that goes on to nowhere once its reader has left, as ``head`` does."""

    def write(self, text: str) -> int:
        try:
            return super().write(text)
        except BrokenPipeError:
            self._to_nowhere()
            return len(text)

    def flush(self) -> None:
        try:
            super().flush()
        except BrokenPipeError:
            self._to_nowhere()

    def _to_nowhere(self) -> None:
        os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())


def set_up_console() -> None:
    """Prepares a process that runs one command and ends."""
    own_the_process()
    signal.signal(signal.SIGTERM, _terminate)
    tqdm.set_lock(threading.RLock())  # its own lock would start a second Python process
    if sys.stdout is sys.__stdout__ and isinstance(stream := sys.stdout, io.TextIOWrapper):
        # On Windows, redirected output has an encoding that lacks most characters.
        sys.stdout = _PatientOutput(
            stream.buffer, stream.encoding, "backslashreplace", line_buffering=True
        )
    log = logging.getLogger("cisnet_mmseg")
    log.setLevel(logging.INFO)
    log.addHandler(logging.StreamHandler())
    log.propagate = False


def _terminate(*_: Any) -> None:
    raise Terminated


def say_error(command: str, message: str) -> None:
    """Prints a message in which no file's name can steer the terminal."""
    lines = map(printable, f"cisnet {command}: {message}".split("\n"))
    print(*lines, sep="\n", file=sys.stderr)
