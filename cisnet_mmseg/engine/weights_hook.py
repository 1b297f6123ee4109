"""Makes sure of where a run's weights come from."""

from typing import Any

from mmengine.hooks import Hook
from mmengine.runner import Runner, find_latest_checkpoint
from mmseg.registry import HOOKS

from ..errors import InputError
from ..models.backbones.frozen_vit import FrozenViT
from .weight_files import check_fit, dataset_meta_of
from .wrappers import unwrap


@HOOKS.register_module()
class WeightsHook(Hook):
    """Skips the backbone's download when a checkpoint follows, and refuses one that misfits.

    Fine-tuning needs the checkpoint to fill the backbone, or the neck of a frozen one; testing and
    resuming, the whole model. A saved checkpoint's ``trained_on`` covers this run's folders and
    those of the weights that it started from.
    """

    priority = "VERY_HIGH"
    inherited = ""

    def before_run(self, runner: Runner) -> None:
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
        model = unwrap(runner.model)
        testing = isinstance(runner._train_loop, dict | None)  # training has built its loop by now
        trunk = "neck." if isinstance(model.backbone, FrozenViT) else "backbone."
        check_fit(model, checkpoint, "" if testing or runner._resume else trunk)
        if runner._resume and not testing and "message_hub" not in checkpoint:
            raise InputError("That file holds only weights. Use --load-from, without --resume.")
        # Left there, it would make mmengine warn that the data set has changed.
        self.inherited = dataset_meta_of(checkpoint).pop("trained_on", "")

    def before_save_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        if seen := {*self.inherited.split(), *_digests(runner.train_dataloader.dataset)}:
            checkpoint["meta"].setdefault("dataset_meta", {})["trained_on"] = " ".join(sorted(seen))


def _digests(dataset: Any) -> list[str]:
    """Those of the data sets inside any wrappers."""
    if hasattr(dataset, "dataset"):
        return _digests(dataset.dataset)
    inner = [digest for part in getattr(dataset, "datasets", []) for digest in _digests(part)]
    return inner or getattr(dataset, "digests", [])
