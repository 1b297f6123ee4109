"""Stops a run before a step that is not finite can spoil its weights."""

from collections.abc import Callable
from functools import partial, update_wrapper
from typing import Any

import torch
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS

from ..errors import InputError, listing


@HOOKS.register_module()
class FiniteStepHook(Hook):
    """Skips a step whose gradients are not finite, and then stops the run, naming the images."""

    priority = "HIGHEST"

    def before_train(self, runner: Runner) -> None:
        self.failed = torch.tensor(False)
        wrapper = runner.optim_wrapper
        # Under float16 an overflow is routine, and the loss scaler skips those steps.
        if hasattr(wrapper, "optimizer") and not hasattr(wrapper, "loss_scaler"):
            # Not an optimiser's own hook: once anything is compiled, torch 2.1 drops those.
            guarded = partial(self.guarded_step, wrapper.step, wrapper.optimizer)
            wrapper.step = update_wrapper(guarded, wrapper.step)  # schedulers look for their mark

    def guarded_step(self, step: Callable, optimizer: Any, **kwargs: Any) -> None:
        weights = [p for group in optimizer.param_groups for p in group["params"]]
        norms = torch._foreach_norm([p.grad for p in weights if p.grad is not None])
        self.failed = ~torch.stack(norms).isfinite().all()
        if optimizer.defaults.get("fused"):
            # The kernel reads this on the device, so the host need not wait for it.
            optimizer.found_inf = self.failed.float()
            step(**kwargs)
        elif not self.failed:
            step(**kwargs)

    def after_train_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: Any = None
    ) -> None:
        if self.failed or not outputs["loss"].isfinite():
            images = [sample.get("img_path") for sample in data_batch["data_samples"]]
            raise InputError(
                f"The loss or its gradient is not finite at step {runner.iter + 1}, on:"
                f"{listing(images)}\nThe checkpoints are unharmed. Check these images, lower the "
                "learning rate or set model.precision=float32, then go on with --resume."
            )
