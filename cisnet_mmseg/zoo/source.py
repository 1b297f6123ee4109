"""A model as a user names it."""

from dataclasses import dataclass
from pathlib import Path

from ..errors import ModelError
from ..io import StrPath
from .configs import read_config
from .description import preprocessing_of
from .shipped import MODELS, find_checkpoint, find_config, shipped_configs

WEIGHT_SUFFIXES = (".pth", ".pt", ".safetensors")


@dataclass(frozen=True)
class ModelSource:
    """Where a model comes from. Nothing has been read yet.

    Attributes:
        weights: A file or a URL.
        config: A config's file or name. Without one, the weights describe their own model.
        backbone: A file of the frozen backbone's weights, to use in place of the hub's.
        precision: ``"auto"`` or ``"float32"``, in place of the model's own setting.
    """

    weights: str
    config: StrPath | None = None
    backbone: StrPath | None = None
    precision: str | None = None

    @classmethod
    def find(
        cls,
        model: StrPath | None = None,
        checkpoint: StrPath | None = None,
        backbone: StrPath | None = None,
        precision: str | None = None,
    ) -> "ModelSource":
        """Resolves ``--model`` and ``--checkpoint``. With neither, the model is ``small``."""
        if model and holds_weights(model):
            if checkpoint:
                raise ModelError(f"{model} holds weights, and so does {checkpoint}. Name only one.")
            model, checkpoint = None, model
        elif not checkpoint and (not model or model in MODELS):
            model, checkpoint = None, model or "small"
        if model:
            find_config(model)
        return cls(find_checkpoint(checkpoint or None, model or ""), model, backbone, precision)

    def contents(self) -> tuple[list[object], list[Path]]:
        """Gives the settings and the files that decide what the model computes."""
        settings: list[object] = [self.precision]
        backbone = self.backbone
        if self.config:
            cfg = read_config(self.config, run_imports=False)
            settings += [cfg.model, preprocessing_of(cfg)]
            backbone = backbone or cfg.model.get("backbone", {}).get("checkpoint")
        return settings, [Path(name).expanduser() for name in (self.weights, backbone) if name]


def holds_weights(model: StrPath) -> bool:
    """Whether it names a file of weights or a work folder."""
    path = Path(model).expanduser()
    if path.suffix.lower() in WEIGHT_SUFFIXES:
        return True
    return path.is_dir() and model not in MODELS and model not in shipped_configs()
