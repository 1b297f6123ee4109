"""Accompanies a fine-tune on a user's own photos."""

import json
import logging
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from mmengine.dist import all_gather_object, is_main_process
from mmengine.runner import Runner
from mmseg.registry import HOOKS
from torch import nn
from tqdm import tqdm

from ..errors import printable
from ..io.atomic import write_atomically
from ..io.mask_values import IGNORE
from ..reports.fine_tune import FILE, compare
from ..reports.text import align
from .cleanup import CleaningHook
from .wrappers import unwrap

#: By each photo's name, whether it has an object, and the Dice of its mask.
Scores = dict[str, tuple[bool, float]]


@HOOKS.register_module()
class FineTuneHook(CleaningHook):
    """Scores the held-out photos before and after, and shows a progress bar in place of the log.

    Batch norms keep their statistics, which a few photos would only disturb.
    """

    priority = "LOW"  # after the hooks whose opening lines the console should show

    def before_train(self, runner: Runner) -> None:
        for handler in runner.logger.handlers:
            if not isinstance(handler, logging.FileHandler):
                self.undo.callback(handler.setLevel, handler.level)
                handler.setLevel(max(handler.level, logging.WARNING))
        hidden = None if is_main_process() else True
        bar = tqdm(
            None, "Fine-tuning", runner.max_iters, initial=runner.iter, unit="step", disable=hidden
        )
        self.bar = self.undo.enter_context(bar)
        self.after: Scores = {}
        if runner.iter == 0 and runner._val_loop is not None:
            model, before = unwrap(runner.model).eval(), {}
            with torch.no_grad():
                for batch in runner.val_dataloader:
                    before |= _scores(model.val_step(batch))
            # Checkpoints hold the hub, so a resumed run knows them too.
            runner.message_hub.update_info("before_fine_tuning", json.dumps(_gathered(before)))

    def before_train_iter(self, runner: Runner, batch_idx: int, data_batch: Any = None) -> None:
        for module in runner.model.modules() if batch_idx == 0 else ():
            if isinstance(module, nn.modules.batchnorm._BatchNorm):
                module.eval()

    def after_train_iter(self, runner: Runner, *_: Any, **__: Any) -> None:
        self.bar.update()
        _store(runner, progress=(runner.iter + 1) / (runner.max_iters + 1))

    def after_val_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: Any = None
    ) -> None:
        self.after |= _scores(outputs)

    def after_train(self, runner: Runner) -> None:
        self.bar.close()
        before = json.loads(runner.message_hub.get_info("before_fine_tuning") or "{}")
        after = _gathered(self.after)
        lines = []
        if after or not before:  # else a finished run was resumed, and nothing was done
            both = [(*before[name], dice) for name, (_, dice) in after.items() if name in before]
            result = compare(*([x[i] for x in both] for i in range(3)))
            _store(runner, progress=1, **result)
            table = align([["Held out", "Before", "After"], *result["rows"]], left=1)
            lines = [table] * bool(both) + [result["verdict"]]
            runner.logger.info("\n".join(lines))
        if is_main_process():
            command = f"cisnet predict PHOTOS --out OUT --model {shlex.quote(runner.cfg.work_dir)}"
            print("", *lines, "To use the new model, run:", printable(f"  {command}"), sep="\n")


def _scores(samples: Sequence[Any]) -> Scores:
    scores = {}
    for sample in (x for x in samples if x.set_name != "trained-on"):
        label = sample.gt_sem_seg.data
        true, found = label == 1, (sample.pred_sem_seg.data > 0) & (label != IGNORE)
        total = int(true.sum() + found.sum())
        dice = 2 * int((true & found).sum()) / total if total else 1.0
        scores[sample.pair.name] = bool(true.any()), dice
    return scores


def _gathered(scores: Scores) -> Scores:
    return {name: x for part in all_gather_object(scores) for name, x in part.items()}


def _store(runner: Runner, **state: Any) -> None:
    if is_main_process():
        write_atomically(Path(runner.log_dir, FILE), json.dumps(state).encode())
