"""Makes sure that stored weights belong to a model, and describes a model for storing."""

from collections.abc import Mapping
from typing import Any

from ..errors import ModelError, listing
from ..models.backbones.frozen_vit import FrozenViT
from ..models.misfits import misfits
from ..models.probability import threshold_of
from ..zoo.description import Description
from .contradictions import contradictions
from .weight_files import state_of

_OPTIONAL = ("auxiliary_head.", "presence_head.")


def describe(model: Any, cfg: Mapping, name: str, licence: str) -> Description:
    """Describes a segmentor that was built from ``cfg``."""
    description = Description.of_config(cfg, name, licence, threshold_of(model.decode_head))
    if isinstance(model.backbone, FrozenViT):
        description.model["backbone"].update(model.backbone.identity())
    return description


def check_settings(
    model: Any, settings: Mapping, stored: Description | None, name: str, part: str = ""
) -> None:
    """Refuses a config's ``model`` that contradicts the file ``name``, wholly or in one ``part``.

    From then on a frozen backbone loads only the weights that the file was trained on.
    """
    if not stored:
        return
    ours, theirs = Description.of_config(dict(model=settings), "", "", 0).model, stored.model
    if part:
        ours, theirs = {part: ours.get(part)}, {part: theirs.get(part)}
    if faults := list(contradictions(ours, theirs)):
        raise ModelError(
            f"The config contradicts {name}, which was trained as another network:"
            f"{listing(faults, 5)}\nChange the config, or name the file alone as the model."
        )
    if isinstance(model.backbone, FrozenViT):
        model.backbone.expect(stored.model["backbone"])


def check_tensors(model: Any, checkpoint: dict, name: str, prefix: str = "") -> None:
    """Raises :class:`ModelError` unless the tensors under ``prefix`` are the model's."""
    own, saved = model.state_dict(), state_of(checkpoint, name)
    # The mask needs no auxiliary head and no check, so those may be left over.
    faults = misfits({key: t for key, t in own.items() if key.startswith(prefix)}, saved)
    faults += [
        f"{key} is extra"
        for key in saved
        if key not in own and key.startswith(prefix) and not key.startswith(_OPTIONAL)
    ]
    if faults:
        raise ModelError(
            f"{name} does not fit the model:{listing(faults, 5)}\n"
            "Use the config that it was trained with; a copy is in its work folder."
        )
