"""Keeps mmengine from running the code that a checkpoint may hold."""

import os
import pickle
from collections.abc import Iterator
from contextlib import contextmanager

from safetensors import SafetensorError

from ..errors import InputError, ModelError, StorageError, storage_faults

_FORCE, _FORBID = "TORCH_FORCE_WEIGHTS_ONLY_LOAD", "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"


@contextmanager
def weights_only() -> Iterator[None]:
    """Overrules mmengine, which unpickles a checkpoint in full if the safe way fails."""
    before = {name: os.environ.pop(name) for name in (_FORCE, _FORBID) if name in os.environ}
    os.environ[_FORCE] = "1"
    try:
        yield
    finally:
        del os.environ[_FORCE]
        os.environ.update(before)


@contextmanager
def naming_failures(filename: str) -> Iterator[None]:
    """Turns a failure to read ``filename`` inside it into an error with the name and a remedy."""
    try:
        with storage_faults(filename):
            yield
    except pickle.UnpicklingError as error:
        raise ModelError(
            f"Cannot load {filename}: it is damaged, has the format from before torch 1.6, or "
            "holds objects that could run code when loaded. If it was cut short, copy it again. If "
            "you trust it, load it yourself and save only its `state_dict`."
        ) from error
    except (InputError, StorageError):
        raise
    # The weights-only unpickler fails in many ways on a file that is no checkpoint.
    except (RuntimeError, EOFError, OSError, LookupError, ValueError, SafetensorError) as error:
        cause = str(error).partition(". ")[0] or "it is empty"
        raise ModelError(
            f"Cannot load {filename}: {cause}. If it was cut short, copy it again or use an "
            "earlier checkpoint."
        ) from error
