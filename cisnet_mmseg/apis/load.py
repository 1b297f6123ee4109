"""A trained model from a config and a checkpoint, without a runner."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from mmengine.logging import MMLogger
from mmengine.registry import DefaultScope
from mmseg.registry import MODELS

from ..devices import check_device
from ..engine.weight_files import check_fit, read_checkpoint, state_of
from ..errors import InputError


@contextmanager
def quietly_in_mmseg() -> Iterator[None]:
    """Names resolve in MMSegmentation's registries, and only errors are logged."""
    logger = MMLogger.get_current_instance()
    levels = {handler: handler.level for handler in logger.handlers}
    try:
        for handler in levels:
            handler.setLevel(logging.ERROR)
        with DefaultScope.overwrite_default_scope("mmseg"):
            yield
    finally:
        for handler, level in levels.items():
            handler.setLevel(level)


def load_model(settings: dict, checkpoint: str, device: str | torch.device | None = None) -> Any:
    """A config's binary ``model`` in eval mode, with every tensor from ``checkpoint``."""
    device = check_device(device)
    saved = read_checkpoint(checkpoint)
    with quietly_in_mmseg(), torch.random.fork_rng([]):
        model = MODELS.build(settings)
        if model.out_channels > 2:
            raise InputError(
                f"The model has {model.out_channels} classes, and this needs a binary one. "
                "Use mmseg.apis.inference_model."
            )
        check_fit(model, saved)
        model.load_state_dict(state_of(saved), strict=False)  # an auxiliary head may be left over
        model.to(device).eval().requires_grad_(False)
        if hasattr(model, "load_frozen"):
            model.load_frozen(next(model.parameters()).device)
    return model
