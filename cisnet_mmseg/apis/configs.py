"""The config that goes with a file of weights."""

import copy
import logging
from typing import Any

from mmengine.config import Config

from ..data.options import datasets
from ..engine.weight_files import description_of, read_checkpoint, state_of
from ..errors import ModelError
from ..io import StrPath
from ..zoo.configs import read_config
from ..zoo.description import Description
from ..zoo.formats import DESCRIPTION_KEY
from ..zoo.shipped import CONFIGS, ONE_LOOK
from ..zoo.version1 import by_shapes
from .vetting import vet

_log = logging.getLogger(__name__)


def own_description(checkpoint: dict, file: str) -> Description:
    """The description to build a file's model from, when no config is given."""
    if not (description := description_of(checkpoint, file)):
        if not (description := by_shapes(state_of(checkpoint))):
            raise ModelError(
                f"{file} does not describe its model. Give the config that it was trained with as "
                "the model, and this file as the checkpoint. `cisnet publish` can join the two."
            )
        _log.info("%s has no description, and the shapes of 0.1.0's %s.", file, description.name)
    vet(description, file)
    return description


def config_for(name: StrPath, weights: str | None) -> Any:
    """Reads a config. Beside weights from 0.1.0, a shipped model's name means what it did then."""
    earlier = ONE_LOOK.get(str(name))
    if earlier and weights and DESCRIPTION_KEY not in read_checkpoint(weights).get("meta", {}):
        return read_config(earlier)
    return read_config(name)


def adapt_to_fine_tuning(cfg: Any, weights: str, resumed: bool) -> None:
    """Gives a shipped model's config the gentle recipe, if the weights fill all of that model.

    A resumed run keeps the recipe that it began with.
    """
    checkpoint = read_checkpoint(weights)
    began_so = not resumed or "FineTuneHook" in checkpoint.get("meta", {}).get("cfg", "")
    if began_so and any(key.startswith("presence_head.") for key in state_of(checkpoint, weights)):
        cfg.merge_from_dict(Config.fromfile(CONFIGS / "_base_/fine_tune.py").to_dict())


def benchmark_config(description: Description) -> Any:
    """A config that tests a described model on the standard benchmarks."""
    cfg = Config.fromfile(CONFIGS / "_base_/default_runtime.py")
    cfg.merge_from_dict(Config.fromfile(CONFIGS / "_base_/datasets/cod.py").to_dict())
    cfg.test_dataloader.num_workers, cfg.workers_on_gpu = 0, 4
    *steps, pack = copy.deepcopy(description.preprocessing)
    cfg.model = description.settings()
    cfg.test_pipeline = [dict(type="LoadImageFromFile"), *steps, dict(type="LoadAnnotations"), pack]
    for dataset in datasets(cfg, ("test_dataloader",)):
        dataset.pipeline = copy.deepcopy(cfg.test_pipeline)
    return cfg
