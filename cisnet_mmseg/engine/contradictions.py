"""Where a config and a file's description disagree about the network."""

import inspect
import re
from collections.abc import Iterator, Mapping
from typing import Any

import timm

from .registries import registered_model

#: Settings that leave the meaning of every weight as it is, by their path in ``model``.
_FREE = re.compile(
    r"test_cfg|precision|data_preprocessor\.(?!mean|std|bgr_to_rgb|rgb_to_bgr).*"
    # The tensors' shapes decide these, and their defaults depend on other parts.
    r"|decode_head\.out_channels|(neck|presence_head)\.in_channels"
    r"|(.*\.)?(threshold|sharpen|calibration|img_size|class_token|revision|digest|ignore_index|level_weights)"
    r"|(.*\.)?(frozen_stages|norm_eval|with_cp|requires_grad|inplace|momentum|zero_init_\w+)"
    r"|(.*\.)?(\w*drop\w*)"
)
#: Names that compute the same.
_SAME = {"SyncBN": "BN", "BN2d": "BN", "EncoderDecoder": "CODSegmentor"}


def contradictions(config: Mapping, stored: Mapping, path: str = "") -> Iterator[str]:
    """A line for each setting of two described models that differs, defaults included."""
    for key in sorted({*config, *stored}, key=lambda key: (key != "type", key)):
        if _FREE.fullmatch(path + key):
            continue
        if key == "presence_head" and not config.get(key):  # the mask does not need its check
            continue
        ours, theirs = _value(config, key), _value(stored, key)
        if key == "unfrozen" and (ours or 0) > (theirs or 0):  # a fine-tune may unfreeze more
            continue
        if isinstance(ours, Mapping) and isinstance(theirs, Mapping):
            yield from contradictions(ours, theirs, f"{path}{key}.")
        elif _canonical(key, ours) != _canonical(key, theirs):
            yield f"model.{path}{key} is {ours!r} in the config, but {theirs!r} in the file"
            if key == "type":  # another part has other settings
                return


def _value(settings: Mapping, key: str) -> Any:
    """A setting, or the default that its part's constructor has for it."""
    if key in settings:
        return settings[key]
    for base in getattr(registered_model(settings.get("type")), "__mro__", ()):
        if key in (defaults := vars(base).get("DEFAULTS", {})):
            return defaults[key]
        parameter = inspect.signature(base.__init__).parameters.get(key)
        if parameter and parameter.default is not parameter.empty:
            return parameter.default
    return None


def _canonical(key: str, value: Any) -> Any:
    if isinstance(value, Mapping):
        return {k: _canonical(k, v) for k, v in value.items() if not _FREE.fullmatch(k)}
    if isinstance(value, list | tuple):
        items = [_canonical(key, item) for item in value]
        return sorted(items, key=repr) if key == "blocks" else items
    if key == "model_name" and isinstance(value, str):
        # The tag only names the weights that training starts from. A frozen backbone's digest
        # tells its weights apart.
        return timm.models.get_arch_name(value)
    if key == "type" and isinstance(value, str):
        name = value.removeprefix("mmseg.")
        return _SAME.get(name, name)
    return value
