"""Makes sure of where a run's weights come from."""

from mmengine.hooks import Hook
from mmengine.runner import Runner, find_latest_checkpoint
from mmseg.registry import HOOKS

from cisnet_core.errors import InputError, listing

from ..compat import unwrap
from ..models.misfits import misfits


@HOOKS.register_module()
class WeightsHook(Hook):
    """Skips the backbone's download when a checkpoint follows, and refuses one that misfits.

    Fine-tuning needs the checkpoint to fill the backbone; testing and resuming, the whole model.
    """

    priority = "VERY_HIGH"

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
        saved = checkpoint.get("state_dict", checkpoint)
        saved = {key.removeprefix("module."): value for key, value in saved.items()}
        testing = isinstance(runner._train_loop, dict | None)  # training has built its loop by now
        needed = "backbone." if not testing and not runner._resume else ""
        own = unwrap(runner.model).state_dict()
        faults = misfits({key: t for key, t in own.items() if key.startswith(needed)}, saved)
        # An auxiliary head may be left over, since no prediction uses it.
        faults += [
            f"{key} is extra"
            for key in saved
            if key not in own and key.startswith(needed) and not key.startswith("auxiliary_head.")
        ]
        if faults:
            raise InputError(
                f"The checkpoint does not fit the config's model:{listing(faults, 5)}\n"
                "Use the config that it was trained with; a copy is in its work folder."
            )
