"""What a stored model says about itself. It is plain data, and nothing in it is ever run."""

import copy
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from ..errors import ModelError

NO_LICENCE = "Not stated"

_READERS = ("LoadImageFromFile", "LoadPhoto", "LoadAnnotations", "LoadObjectMask")
#: Settings that only training reads, or that name a file.
_LEFT_OUT = frozenset(
    {"auxiliary_head", "batch_augments", "loss_decode", "loss_edge", "sampler", "train_cfg"}
    | {"cache_dir", "checkpoint", "checkpoint_path", "init_cfg"}
    | {"pretrained", "pretrained_cfg", "pretrained_cfg_overlay"}
)


@dataclass(frozen=True)
class Description:
    """All that is needed to use a model's weights.

    Attributes:
        model: The config's ``model``, less what only training needs. A frozen backbone has the
            ``revision`` that was fetched from the hub and the ``digest`` of its weights.
        preprocessing: The config's test pipeline, less the steps that read files.
        threshold: The probability above which a pixel is in the mask.
    """

    name: str
    licence: str
    model: dict[str, Any]
    preprocessing: list[dict[str, Any]]
    threshold: float

    @classmethod
    def of_config(cls, cfg: Mapping, name: str, licence: str, threshold: float) -> "Description":
        """Describes the model of a config."""
        model = _portable(cfg["model"])
        for key in ("compiled", "recompute"):  # these suit one machine
            model.pop(key, None)
        (model.get("test_cfg") or {}).pop("edges", None)
        if model.get("precision") != "float32":  # --amp chose a half type for its own hardware
            model.pop("precision", None)
        return cls(name, licence, model, _portable(preprocessing_of(cfg)), threshold)

    def settings(self) -> dict[str, Any]:
        """A config's ``model`` that builds the network."""
        model = copy.deepcopy(self.model)
        backbone = model.get("backbone")
        if isinstance(backbone, dict) and str(backbone.get("type")).endswith("TIMMBackbone"):
            backbone["pretrained"] = False  # MMSegmentation's own downloads by default
        heads = model["decode_head"]
        for head in heads if isinstance(heads, list) else [heads]:
            # Prediction uses no loss, but the stock default is refused for one channel.
            head["loss_decode"] = dict(
                type="CrossEntropyLoss", use_sigmoid=True, avg_non_ignore=True
            )
        return model

    def to_json(self) -> str:
        """One line of JSON. MM settings tell tuples from lists, so a tuple is ``{"()": [...]}``."""
        return json.dumps(_mark_tuples(asdict(self)))

    @classmethod
    def from_json(cls, text: str, file: object) -> "Description":
        """Reads what :meth:`to_json` wrote. ``file`` is for the error."""
        try:
            found = cls(**json.loads(text, object_hook=_restore_tuple))
            if found.is_whole():
                return found
        except (ValueError, TypeError, RecursionError):
            pass
        raise ModelError(f"The description of the model in {file} is damaged. Copy the file again.")

    def is_whole(self) -> bool:
        """Whether each field has the form that its users rely on."""
        heads = self.model.get("decode_head") if isinstance(self.model, dict) else None
        parts = [self.model, *(heads if isinstance(heads, list) else [heads])]
        return (
            isinstance(self.name, str)
            and isinstance(self.licence, str)
            and isinstance(self.threshold, int | float)
            and 0 <= self.threshold <= 1
            and isinstance(self.preprocessing, list)
            and all(isinstance(x, dict) and "type" in x for x in parts + self.preprocessing)
        )


def preprocessing_of(cfg: Mapping) -> list[Any]:
    """A config's test pipeline without its readers, or nothing if it has none."""
    dataset = (cfg.get("test_dataloader") or {}).get("dataset", {})
    steps = dataset.get("pipeline") or cfg.get("test_pipeline") or []
    return [step for step in steps if _portable(step["type"]) not in _READERS]


def _portable(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(k): _portable(v) for k, v in value.items() if k not in _LEFT_OUT}
    if isinstance(value, list | tuple | range):
        return (tuple if isinstance(value, tuple) else list)(map(_portable, value))
    if isinstance(value, str | int | float | None):
        return value
    return getattr(value, "__name__", None) or repr(value)  # a config may hold a class itself


def _mark_tuples(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _mark_tuples(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = [_mark_tuples(item) for item in value]
        return {"()": items} if isinstance(value, tuple) else items
    return value


def _restore_tuple(value: dict) -> Any:
    return tuple(value["()"]) if value.keys() == {"()"} else value
