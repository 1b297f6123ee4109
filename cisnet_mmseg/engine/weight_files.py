"""The two formats of stored weights, and the one way in which they are read."""

import json
import os
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from mmengine.runner import CheckpointLoader
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from ..errors import InputError, listing
from ..io.atomic import write_atomically
from ..models.misfits import misfits
from ..zoo.formats import FORMAT_KEY, FORMATS, check_format


@CheckpointLoader.register_scheme(r"(?!.*://).*\.safetensors$")
def load_from_safetensors(filename: str, map_location: Any = None) -> dict:
    """Lets every MM tool open a weight file as if it were a checkpoint."""
    path = Path(filename).expanduser()
    with safe_open(path, "pt") as file:
        header = file.metadata() or {}
    check_format("weights", header, path)
    meta = dict(dataset_meta=json.loads(header["dataset_meta"])) if FORMAT_KEY in header else {}
    return dict(state_dict=safetensors.torch.load_file(path), meta=meta)


def write_weights(checkpoint: dict, path: Path) -> None:
    """Writes a checkpoint's tensors, classes and image digests, without its config or paths."""
    known = dataset_meta_of(checkpoint)
    kept = {key: known[key] for key in ("classes", "palette", "trained_on") if key in known}
    header = {FORMAT_KEY: str(FORMATS["weights"]), "dataset_meta": json.dumps(kept)}
    tensors = {key: value.contiguous().clone() for key, value in state_of(checkpoint).items()}
    write_atomically(path, safetensors.torch.save(tensors, header), durable=True)


@contextmanager
def weights_only() -> Iterator[None]:
    """Overrules mmengine, which unpickles a checkpoint in full if the safe way fails."""
    name = "TORCH_FORCE_WEIGHTS_ONLY_LOAD"
    before = os.environ.get(name, "0")
    os.environ[name] = "1"
    try:
        yield
    finally:
        os.environ[name] = before


@contextmanager
def reading(filename: str) -> Iterator[None]:
    """Inside it, mmengine runs no code from ``filename``, and a failure names the file."""
    try:
        with weights_only():
            yield
    except pickle.UnpicklingError as error:
        raise InputError(
            f"{filename} is damaged, or holds objects that could run code when loaded. If you "
            "trust it, load it yourself and save only its `state_dict`."
        ) from error
    except InputError:
        raise
    # The weights-only unpickler fails in many ways on a file that is no checkpoint.
    except (RuntimeError, EOFError, OSError, LookupError, ValueError, SafetensorError) as error:
        cause = str(error).partition(". ")[0] or "it is empty"
        raise InputError(
            f"Cannot load {filename}: {cause}. If it was cut short, copy it again or use an "
            "earlier checkpoint."
        ) from error


def read_checkpoint(filename: str) -> dict:
    """A checkpoint or a weight file, on the CPU."""
    with reading(filename):
        checkpoint = CheckpointLoader._get_checkpoint_loader(filename)(filename, "cpu")
    state_of(checkpoint, filename)
    return checkpoint


def state_of(checkpoint: Any, name: str = "The checkpoint") -> dict[str, Tensor]:
    """The model's tensors, by the names that they have in an unwrapped model."""
    saved = checkpoint.get("state_dict", checkpoint) if isinstance(checkpoint, dict) else None
    if not isinstance(saved, dict) or not saved or not all(map(torch.is_tensor, saved.values())):
        raise InputError(f"{name} holds no `state_dict` of tensors. Use a file from training.")
    check_format("checkpoint", checkpoint.get("meta", {}), name)
    return {key.removeprefix("module."): value for key, value in saved.items()}


def dataset_meta_of(checkpoint: dict) -> dict:
    """What it records of its training data. A bare ``state_dict`` records nothing."""
    return checkpoint.get("meta", {}).get("dataset_meta", {})


def check_fit(model: nn.Module, checkpoint: dict, prefix: str = "") -> None:
    """Raises :class:`InputError` unless the tensors under ``prefix`` are the model's."""
    own, saved = model.state_dict(), state_of(checkpoint)
    faults = misfits({key: t for key, t in own.items() if key.startswith(prefix)}, saved)
    # An auxiliary head may be left over, since no prediction uses it.
    faults += [
        f"{key} is extra"
        for key in saved
        if key not in own and key.startswith(prefix) and not key.startswith("auxiliary_head.")
    ]
    if faults:
        raise InputError(
            f"The checkpoint does not fit the config's model:{listing(faults, 5)}\n"
            "Use the config that it was trained with; a copy is in its work folder."
        )
