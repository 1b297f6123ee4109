"""A hook with which each rank saves its own weights."""

from pathlib import Path

import torch
from mmengine.hooks import Hook
from mmseg.registry import HOOKS


@HOOKS.register_module()
class RankWeightsHook(Hook):
    def after_train(self, runner):
        weights = {key: value.detach() for key, value in runner.model.named_parameters()}
        torch.save(weights, Path(runner.work_dir, f"rank{runner.rank}.pt"))
