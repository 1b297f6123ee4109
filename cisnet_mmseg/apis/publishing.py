"""Publishing."""

from dataclasses import replace
from pathlib import Path

from ..engine.weight_files import description_of, read_checkpoint, write_weights
from ..errors import InputError
from ..io import StrPath
from ..io.outputs import check_named
from ..zoo.description import Description
from ..zoo.source import ModelSource
from .load import load_model


def publish(
    checkpoint: StrPath,
    out: StrPath,
    *,
    config: StrPath | None = None,
    name: str | None = None,
    licence: str | None = None,
    overwrite: bool = False,
) -> Description | None:
    """Writes weights as a safetensors file, as ``cisnet publish`` does. Returns its description.

    Example: ``publish("mine", "mine.safetensors", licence="CC BY-NC-SA 4.0")``

    Args:
        checkpoint: A file or a work folder.
        config: Describes weights that have no description, or gives them other test-time settings.
        name: The model's name. By default it keeps the one that it has, as it does its ``licence``.
        overwrite: Also replace a file that is no earlier published one.
    """
    if Path(out).suffix != ".safetensors":
        raise InputError(f"Cannot write {out}. The name must end in .safetensors.")
    check_named(Path(out), "published file", rb'.{8}\{"__metadata__":.*"cisnet_format"', overwrite)
    source = ModelSource.find(config, checkpoint)
    saved = read_checkpoint(source.weights)
    found = (
        load_model(source, "cpu").description if config else description_of(saved, source.weights)
    )
    if found:
        found = replace(found, name=name or found.name, licence=licence or found.licence)
    elif name or licence:
        raise InputError(
            f"{checkpoint} has no description to hold a name or licence. Add --config."
        )
    write_weights(saved, Path(out), found)
    return found
