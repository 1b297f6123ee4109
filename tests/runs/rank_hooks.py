"""Hooks that tell the ranks apart."""

from pathlib import Path

import torch
from mmengine.dist import barrier
from mmengine.hooks import Hook
from mmseg.registry import HOOKS


@HOOKS.register_module()
class RankWeightsHook(Hook):
    def after_train(self, runner):
        weights = {key: value.detach() for key, value in runner.model.named_parameters()}
        torch.save(weights, Path(runner.work_dir, f"rank{runner.rank}.pt"))


@HOOKS.register_module()
class RankZeroFirstHook(Hook):
    """Puts the rank among the scores, and holds the other ranks until rank 0 has logged."""

    def after_test_epoch(self, runner, metrics=None):
        runner.message_hub.update_scalar("test/rank", float(runner.rank))
        if runner.rank:
            barrier()

    def after_test(self, runner):
        if not runner.rank:
            barrier()
