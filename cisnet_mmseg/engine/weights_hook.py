"""Makes sure of where a run's weights come from."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from mmengine.hooks import Hook
from mmengine.runner import Runner, find_latest_checkpoint
from mmseg.registry import HOOKS

from ..data.options import datasets
from ..errors import InputError
from ..models.backbones.frozen_vit import FrozenViT
from ..zoo.description import NO_LICENCE
from ..zoo.formats import DESCRIPTION_KEY
from .fit import check_settings, check_tensors, describe
from .safe_loading import naming_failures, weights_only
from .weight_files import dataset_meta_of, description_of, state_of
from .wrappers import is_training, training_digests, unwrap


@HOOKS.register_module()
class WeightsHook(Hook):
    """Loads a run's weights safely, refuses those of another model, and describes those it saves.

    No code in a checkpoint is run, whichever runner loads it. Testing and resuming need the whole
    model to agree with the file. Fine-tuning needs the file to fill the backbone, or the neck of
    the same frozen one. A saved checkpoint's ``trained_on`` covers this run's folders and those of
    the weights that it started from, whose licence it keeps too.
    """

    priority = "VERY_HIGH"
    inherited = ""
    licence = NO_LICENCE

    def before_run(self, runner: Runner) -> None:
        runner.load_or_resume = partial(_load_safely, runner, type(runner).load_or_resume)
        backbone = unwrap(runner.model).backbone
        if runner._load_from or (runner._resume and find_latest_checkpoint(runner.work_dir)):
            backbone.init_cfg = None
        elif hasattr(backbone, "timm_model") and not backbone.is_init:
            init = backbone.init_cfg
            if not init:
                runner.logger.info("The backbone has no init_cfg, so it starts from random weights")
            elif isinstance(init, dict) and init["type"] == "Pretrained" and not init.get("prefix"):
                raise InputError(
                    "Stock `Pretrained` matches no key of a timm file and would train from "
                    "scratch. Use init_cfg=dict(type='TimmPretrained', checkpoint=FILE)."
                )

    def after_load_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        model, name = unwrap(runner.model), _file_name(runner)
        state_of(checkpoint, name)
        stored = description_of(checkpoint, name)
        checkpoint.get("meta", {}).pop("config", None)  # Runner.resume would execute it
        testing = not is_training(runner)
        whole, frozen = testing or runner._resume, isinstance(model.backbone, FrozenViT)
        if (settings := _model_settings(runner)) and (whole or frozen):
            check_settings(model, settings, stored, name, "" if whole else "backbone")
        check_tensors(model, checkpoint, name, "" if whole else "neck." if frozen else "backbone.")
        self.licence = stored.licence if stored else NO_LICENCE
        if runner._resume and not testing and "message_hub" not in checkpoint:
            raise InputError("That file holds only weights. Use --load-from, without --resume.")
        # Left there, it would make mmengine warn that the data set has changed.
        self.inherited = dataset_meta_of(checkpoint).pop("trained_on", "")

    def before_save_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        if seen := {*self.inherited.split(), *training_digests(runner.train_dataloader.dataset)}:
            checkpoint["meta"].setdefault("dataset_meta", {})["trained_on"] = " ".join(sorted(seen))
        for dataset in datasets(runner.cfg, ("train_dataloader",)):
            checkpoint["meta"]["holdout_by"] = dataset.get("holdout_by", "scene")
        if _model_settings(runner):
            name = runner.cfg.get("model_name") or Path(runner.work_dir).name
            licence = runner.cfg.get("licence") or self.licence
            description = describe(unwrap(runner.model), runner.cfg, str(name), str(licence))
            checkpoint["meta"][DESCRIPTION_KEY] = description.to_json()


def _load_safely(runner: Runner, load: Callable[[Runner], None]) -> None:
    with naming_failures(_file_name(runner)), weights_only():
        load(runner)


def _file_name(runner: Runner) -> str:
    return str(runner._load_from or f"the latest checkpoint in {runner.work_dir}")


def _model_settings(runner: Runner) -> Any:
    """The config's segmentor, also under TTA. None if the runner was handed a built one."""
    settings = runner.cfg.get("model")
    return settings and settings.get("module", settings)
