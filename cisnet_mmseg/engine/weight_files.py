"""The two formats of stored weights, and the one way in which they are read."""

import json
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from mmengine.runner import CheckpointLoader
from safetensors import safe_open
from torch import Tensor

from ..errors import ModelError
from ..io.atomic import write_atomically
from ..zoo.description import Description
from ..zoo.formats import DESCRIPTION_KEY, FORMAT_KEY, FORMATS, check_format
from ..zoo.version1 import from_config_text
from .safe_loading import naming_failures, weights_only


@CheckpointLoader.register_scheme(r"(?!.*://).*\.safetensors$")
def load_from_safetensors(filename: str, map_location: Any = None) -> dict:
    """Lets every MM tool open a weight file as if it were a checkpoint."""
    path = Path(filename).expanduser()
    with safe_open(path, "pt") as file:
        header = file.metadata() or {}
    check_format("weights", header, path)
    meta = dict(dataset_meta=json.loads(header["dataset_meta"])) if FORMAT_KEY in header else {}
    meta |= {key: header[key] for key in header.keys() & {DESCRIPTION_KEY}}
    return dict(state_dict=safetensors.torch.load_file(path), meta=meta)


def write_weights(checkpoint: dict, path: Path, description: Description | None = None) -> None:
    """Writes a checkpoint's tensors, classes and image digests, without its config or paths."""
    known = dataset_meta_of(checkpoint)
    kept = {key: known[key] for key in ("classes", "palette", "trained_on") if key in known}
    header = {FORMAT_KEY: str(FORMATS["weights"]), "dataset_meta": json.dumps(kept)}
    header |= {DESCRIPTION_KEY: description.to_json()} if description else {}
    tensors = {key: value.contiguous().clone() for key, value in state_of(checkpoint).items()}
    write_atomically(path, safetensors.torch.save(tensors, header), durable=True)


def read_checkpoint(filename: str) -> dict:
    """A checkpoint or a weight file, on the CPU. No code in it is run."""
    with naming_failures(filename):
        if "://" in filename:
            with weights_only():
                checkpoint = CheckpointLoader._get_checkpoint_loader(filename)(filename, "cpu")
        elif filename.endswith(".safetensors"):
            checkpoint = load_from_safetensors(filename)
        else:
            checkpoint = torch.load(Path(filename).expanduser(), "cpu", weights_only=True)
    state_of(checkpoint, filename)
    return checkpoint


def state_of(checkpoint: Any, name: str = "The checkpoint") -> dict[str, Tensor]:
    """The model's tensors, by the names that they have in an unwrapped model."""
    saved = checkpoint.get("state_dict", checkpoint) if isinstance(checkpoint, dict) else None
    if not isinstance(saved, dict) or not saved or not all(map(torch.is_tensor, saved.values())):
        raise ModelError(f"{name} holds no `state_dict` of tensors. Use a file from training.")
    if not isinstance(meta := checkpoint.get("meta", {}), dict):
        raise ModelError(f"The `meta` of {name} is damaged. Use a file from training.")
    check_format("checkpoint", meta, name)
    return {key.removeprefix("module."): value for key, value in saved.items()}


def dataset_meta_of(checkpoint: dict) -> dict:
    """What it records of its training data. A bare ``state_dict`` records nothing."""
    return checkpoint.get("meta", {}).get("dataset_meta", {})


def description_of(checkpoint: dict, name: str) -> Description | None:
    """What it says of its model. Of version 1, only checkpoints can say anything."""
    meta = checkpoint.get("meta", {})
    if DESCRIPTION_KEY in meta:
        return Description.from_json(meta[DESCRIPTION_KEY], name)
    return from_config_text(meta["cfg"]) if "cfg" in meta else None
