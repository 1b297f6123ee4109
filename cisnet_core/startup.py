"""Starting and ending quickly. Importing the MM libraries makes very many lasting objects."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

_own_process = False


def own_the_process() -> None:
    """For commands: the collector may skip what was imported, and all that is left at exit."""
    global _own_process
    _own_process = True
    atexit.register(gc.freeze)


@contextmanager
def importing() -> Iterator[None]:
    """Pauses the collector, whose passes over the new objects would take a third of the time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if _own_process:
            gc.freeze()
        if enabled:
            gc.enable()
