"""Lets a file's description build registered parts from plain values, and do nothing else."""

import re
from collections.abc import Callable
from typing import Any

import timm
from mmseg.registry import TRANSFORMS

from ..engine.registries import registered, registered_model
from ..errors import ModelError
from ..zoo.description import Description

#: The longest side to which a description may have images resized or padded.
MAX_SIDE = 8192

#: The MM libraries also register loaders, tokenisers and losses, which open files or the hub. Of
#: theirs, only the parts in these modules may be named.
_PARTS = re.compile(
    r"mmseg\.models\.(backbones|necks|decode_heads|segmentors|data_preprocessor|utils)"
    r"|mmpretrain\.models\.(backbones|necks|utils\.norm)"
    r"|mmcv\.cnn\.bricks|mmengine\.utils\.dl_utils"
    r"|mmcv\.transforms\.processing|mmseg\.datasets\.transforms\.(transforms|formatting)"
)
#: Settings whose text, or whose mere presence, makes a part import, fetch or open something.
_REACHES_OUT = re.compile(
    r"_scope_|init_cfg|pretrained(_.*)?|loss_.*|backend_args|diffusion_cfg|text_encoder"
    r"|(.*_)?(checkpoint|ckpt|path|file|dir|url)(_.*)?"
)
_WORD = re.compile(r"[\w+-]*", re.ASCII)  # no path, address or import can be spelt with these


def vet(description: Description, file: str) -> None:
    """Raises :class:`ModelError` unless the description is safe to build a model from."""
    fault = _fault(description.model, "model", registered_model) or _fault(
        description.preprocessing, "preprocessing", lambda name: registered(TRANSFORMS, name)
    )
    if not description.preprocessing:
        fault = "it has no test pipeline"
    if fault:
        raise ModelError(
            f"{file} cannot be used without its config: {fault}. Give the config that it was "
            "trained with as the model, and this file as the checkpoint."
        )


def _fault(value: Any, path: str, find: Callable[[Any], Any]) -> str | None:
    key = path.rpartition(".")[2]
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if value and _REACHES_OUT.fullmatch(key) and not (is_number and "drop" in key):
        return f"{path} could open or fetch a file"
    if key in ("type", "norm_layer") and value is not None:
        return None if _is_allowed(find(value)) else f"{path} is {value!r}, no registered part"
    if key == "model_name":
        return None if _timm_knows(value) else f"{path} is {value!r}, no backbone of timm's"
    if isinstance(value, dict):
        faults = (_fault(item, f"{path}.{name}", find) for name, item in value.items())
    elif isinstance(value, list | tuple):
        faults = (_fault(item, path, find) for item in value)
    elif isinstance(value, str):
        return None if _WORD.fullmatch(value) else f"{path} is {value!r}, no plain word"
    elif is_number and key in ("scale", "size", "size_divisor", "img_size") and value > MAX_SIDE:
        return f"{path} is past the limit of {MAX_SIDE} pixels"
    else:
        return None
    return next(filter(None, faults), None)


def _is_allowed(part: Any) -> bool:
    if not isinstance(part, type):
        return False
    module = part.__module__
    if module.startswith("cisnet_mmseg."):
        return not re.search(r"\.(losses|loading)", module)
    theirs = module.partition(".")[0] in ("mmcv", "mmengine", "mmpretrain", "mmseg")
    return not theirs or bool(_PARTS.match(module))  # else torch's, or the program's own


def _timm_knows(name: Any) -> bool:
    """Names such as ``hf-hub:owner/model`` would make timm fetch a stranger's settings."""
    return isinstance(name, str) and bool(re.fullmatch(r"[\w.-]+", name)) and timm.is_model(name)
