"""A trained model, without a runner."""

import logging
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import torch
from mmengine.config import Config
from mmengine.logging import MMLogger
from mmengine.registry import DefaultScope
from mmseg.registry import MODELS

from ..devices import choose_device
from ..engine.fit import check_settings, check_tensors, describe
from ..engine.weight_files import description_of, read_checkpoint, state_of
from ..errors import ModelError
from ..io import StrPath
from ..models.segmentor import CODSegmentor
from ..process import hide_library_warnings
from ..zoo.configs import read_config
from ..zoo.description import NO_LICENCE, Description, preprocessing_of
from ..zoo.shipped import model_title
from ..zoo.source import ModelSource
from .configs import config_for, own_description

#: Building and exporting borrow state that the whole process shares, and then put it back.
_BUILDING = threading.RLock()


class TorchModel(NamedTuple):
    """A binary segmentor in eval mode, the steps that prepare its images, and its description."""

    segmentor: Any
    preprocessing: list[Any]
    description: Description


@contextmanager
def building() -> Iterator[None]:
    """Inside it, names resolve in MMSegmentation's registries, and only errors are printed."""
    with _BUILDING, warnings.catch_warnings(), torch.random.fork_rng([]):
        hide_library_warnings()
        levels = {handler: handler.level for handler in MMLogger.get_current_instance().handlers}
        try:
            for handler in levels:
                handler.setLevel(logging.ERROR)
            with DefaultScope.overwrite_default_scope("mmseg"):
                yield
        finally:
            for handler, level in levels.items():
                handler.setLevel(level)


def load_model(source: ModelSource, device: Any = None, **settings: Any) -> TorchModel:
    """Builds a model and fills it. ``settings`` replace those that a ``CODSegmentor`` has."""
    device, file = choose_device(device), source.weights
    with building():
        checkpoint = read_checkpoint(file)
        if source.config:
            stored, cfg = description_of(checkpoint, file), config_for(source.config, file)
        else:
            stored = own_description(checkpoint, file)
            cfg = Config(dict(model=stored.settings(), test_pipeline=stored.preprocessing))
        steps = _test_steps(cfg, source.config)
        _override(cfg.model, source)
        model = _build(
            cfg.model | settings if cfg.model.type == "CODSegmentor" else cfg.model, source
        )
        check_settings(model, cfg.model, stored, file)
        check_tensors(model, checkpoint, file)
        model.load_state_dict(state_of(checkpoint), strict=False)  # an auxiliary head may be left
        model.to(device).eval().requires_grad_(False)
        if isinstance(model, CODSegmentor):
            model.load_frozen(device)
        name, licence = (stored.name, stored.licence) if stored else (Path(file).stem, NO_LICENCE)
        description = describe(model, cfg, name, licence)
    if stored and not source.config:
        description = replace(description, threshold=stored.threshold)
    return TorchModel(model, steps, description)


def untrained_model(config: StrPath, device: torch.device) -> TorchModel:
    """Builds a config's model with random weights, but for those of a frozen backbone."""
    with building():
        cfg = read_config(config)
        model = _build(cfg.model, ModelSource("", config)).to(device).eval().requires_grad_(False)
        description = describe(model, cfg, model_title(config), NO_LICENCE)
    return TorchModel(model, _test_steps(cfg, config), description)


def _test_steps(cfg: Any, config: object) -> list[Any]:
    if not (steps := preprocessing_of(cfg)):
        raise ModelError(f"{config} has no test_pipeline. Add one.")
    return steps


def _override(model: Any, source: ModelSource) -> None:
    if source.backbone:
        if model.get("backbone", {}).get("type") != "FrozenViT":
            raise ModelError(f"{source.weights} holds its model's backbone. Name no other.")
        model.backbone.checkpoint = str(source.backbone)
    if source.precision:
        if model.type == "EncoderDecoder":
            model.type = "CODSegmentor"
        model.precision = source.precision


def _build(settings: dict, source: ModelSource) -> Any:
    try:
        model = MODELS.build(settings)
        channels = model.out_channels
    except Exception as error:  # the parts check their settings in many ways
        raise ModelError(
            f"Cannot build the model of {source.config or source.weights}: {error}"
        ) from error
    if channels > 2:
        raise ModelError(
            f"The model has {channels} classes, and this needs a binary one. "
            "Use mmseg.apis.inference_model."
        )
    return model
