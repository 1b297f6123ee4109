"""A model as a user names it: a config, a checkpoint and a few settings."""

import copy
import hashlib
import os
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

import platformdirs

from ..errors import InputError
from ..io import StrPath
from ..zoo.configs import read_config
from ..zoo.shipped import PLUGIN, find_checkpoint
from .exported import Contract, Resize

_READERS = ("LoadImageFromFile", "LoadPhoto", "LoadAnnotations", "LoadObjectMask")


class ModelSource:
    """Reads the config, and loads nothing heavy until :meth:`load`."""

    def __init__(
        self,
        model: StrPath,
        checkpoint: StrPath | None = None,
        backbone: StrPath | None = None,
        precision: str | None = None,
    ) -> None:
        if Path(model).suffix in (".pth", ".pt", ".safetensors"):
            raise InputError(
                f"{model} holds weights. Give it as the checkpoint, and as the model the config "
                "that it was trained with, such as small."
            )
        self.cfg = cfg = read_config(model, run_imports=False)
        self.checkpoint = find_checkpoint(checkpoint, model)
        if backbone:
            if cfg.model.backbone.type != "FrozenViT":
                raise InputError(f"The checkpoint holds {model}'s backbone. Name no other.")
            cfg.model.backbone.checkpoint = str(backbone)
        if precision:
            if cfg.model.type == "EncoderDecoder":
                cfg.model.type = "CODSegmentor"
            cfg.model.precision = precision

    def load(self, device: Any = None, **settings: Any) -> Any:
        """The segmentor, with ``settings`` in place of those that a ``CODSegmentor`` has."""
        from mmengine.utils import import_modules_from_strings

        from ..apis.load import load_model

        import_modules_from_strings(**self.cfg.get("custom_imports", dict(imports=[])))
        model = copy.deepcopy(self.cfg.model)
        if model.type == "CODSegmentor":
            model.update(settings)
        return load_model(model, self.checkpoint, device)

    @property
    def steps(self) -> list[Any]:
        """The test pipeline, without its readers."""
        dataset = (self.cfg.get("test_dataloader") or {}).get("dataset", {})
        steps = dataset.get("pipeline") or self.cfg.get("test_pipeline")
        if not steps:
            raise InputError(f"{self.cfg.filename} has no test_pipeline. Add one.")
        return [step for step in steps if step["type"] not in _READERS]

    def _resize(self) -> Resize | None:
        """The stretch to a fixed size, if testing does no more than that. Only then it exports."""
        (first, *rest), model = self.steps, self.cfg.model
        if (
            first["type"] not in ("Resize", "CentredResize")
            or first.get("keep_ratio")
            or not first.get("scale")
            or [step["type"] for step in rest] != ["PackSegInputs"]
            or model.test_cfg.get("mode", "whole") != "whole"
            or (model.get("data_preprocessor") or {}).get("test_cfg")
            or model.decode_head.get("align_corners")
        ):
            return None
        width, height = (first["scale"],) * 2 if isinstance(first["scale"], int) else first["scale"]
        method = f"{first.get('backend', 'cv2')}-{first.get('interpolation', 'bilinear')}"
        return Resize(height, width, method) if method in Resize.METHODS else None

    def contract(self, threshold: float) -> Contract:
        """What an export of this model tells its reader."""
        if not (resize := self._resize()):
            raise InputError(
                f"{self.cfg.filename} cannot be exported: its test must stretch the whole image to "
                "one size (Resize with keep_ratio=False, mode='whole'). Use the torch runtime."
            )
        model = self.cfg.model
        exact = model.type != "CODSegmentor" or model.get("precision") == "float32"
        return Contract(resize, threshold, "float32" if exact else "auto")

    @cached_property
    def conversion(self) -> Path | None:
        """The folder that caches this model's exports. None if its name could not be trusted.

        The name covers the settings, the weights and the network's code.
        """
        imports = self.cfg.get("custom_imports", {}).get("imports", [])
        if set([imports] if isinstance(imports, str) else imports) - {"cisnet_mmseg"}:
            return None
        if "://" in self.checkpoint:
            return None
        packages = [metadata.version(name) for name in ("torch", "timm")]
        digest = hashlib.sha256(repr((self.cfg.model, self.steps, packages)).encode())
        code = [*sorted((PLUGIN / "models").rglob("*.py")), PLUGIN / "apis/exporting.py"]
        frozen = self.cfg.model.backbone.get("checkpoint")
        for path in filter(None, (self.checkpoint, frozen, *code)):
            if not Path(path).expanduser().is_file():
                return None
            digest.update(Path(path).expanduser().read_bytes())
        folder = os.environ.get("CISNET_CACHE") or platformdirs.user_cache_dir("cisnet")
        return Path(folder, "conversions", digest.hexdigest()[:24])
