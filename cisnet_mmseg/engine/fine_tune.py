"""Accompanies a fine-tune on a user's own photos."""

import json
import logging
import shlex
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from statistics import mean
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
#: The batches on which the starting loss is taken, and the number of photos that is few.
PROBED_BATCHES, FEW = 6, 16
#: With less than this share of the rate, the model counts as having done well at the start.
DID_WELL = 0.25
#: A checkpoint's key for the held-out scores, the share and the weights that its run began with.
_START = "before_fine_tuning"


@HOOKS.register_module()
class FineTuneHook(CleaningHook):
    """Fits the learning rate to what there is to learn, and judges the result on held-out photos.

    Batch norms keep their statistics, which a few photos would only disturb. The console shows a
    progress bar in place of the log.

    Args:
        full_rate_at: The starting loss from which the config's whole learning rate is used. Below
            it the rate falls steeply, since a model that does well already has more to lose than to
            gain. More photos count as a higher loss. With 0 the rate is always the config's.
        take_back: End with the starting weights if the model got worse, or if it did well already
            and got no better.
        lenience: The most that is added to the check's logits at the end. A check that has learnt a
            new kind of object from a few photos rejects those that look a little different.
    """

    # After the hooks whose opening lines the console shows, and before schedulers and checkpoints.
    priority = "BELOW_NORMAL"

    def __init__(
        self, full_rate_at: float = 2.0, take_back: bool = True, lenience: float = 1.5
    ) -> None:
        self.full_rate_at, self.take_back, self.lenience = full_rate_at, take_back, lenience
        self.start: dict[str, Any] = dict(scores={}, share=1.0)
        self.result: dict[str, Any] = {}

    def before_save_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        checkpoint[_START] = self.start

    def after_load_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        self.start = checkpoint.get(_START, self.start)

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
        if runner.iter == 0:
            weights = {k: x.cpu().clone() for k, x in unwrap(runner.model).state_dict().items()}
            share = self._share_of_rate(runner)
            self.start = dict(scores=_held_out_scores(runner), share=share, weights=weights)

    @torch.no_grad()
    def _share_of_rate(self, runner: Runner) -> float:
        model, losses = _with_fixed_norms(unwrap(runner.model).train()), []
        for batch in islice(runner.train_dataloader, PROBED_BATCHES):
            terms = model(**model.data_preprocessor(batch, True), mode="loss")
            losses.append(float(model.parse_losses(terms)[0]))
        loss = mean(x for part in all_gather_object(losses) for x in part)
        evidence = max(len(runner.train_dataloader.dataset) / FEW, 1) ** 0.25
        share = min(evidence * loss / self.full_rate_at, 1) ** 3 if self.full_rate_at else 1
        runner.logger.info(f"The loss starts at {loss:.2f}, so {share:.1%} of the rate is used.")
        return share

    def before_train_iter(self, runner: Runner, batch_idx: int, data_batch: Any = None) -> None:
        if batch_idx == 0:
            _with_fixed_norms(runner.model)
        self.rates = [(group, group["lr"]) for group in runner.optim_wrapper.param_groups]
        for group, rate in self.rates:
            group["lr"] = rate * self.start["share"]

    def after_train_iter(self, runner: Runner, *_: Any, **__: Any) -> None:
        for group, rate in self.rates:
            group["lr"] = rate
        self.bar.update()
        _store(runner, progress=(runner.iter + 1) / (runner.max_iters + 1))

    def after_train_epoch(self, runner: Runner) -> None:
        if not self.is_last_train_epoch(runner):
            return
        self._soften_check(runner)
        before, after = self.start["scores"], _held_out_scores(runner)
        both = [(*before[name], dice) for name, (_, dice) in after.items() if name in before]
        doubtful = ["harmed"] + ["unclear"] * (self.start["share"] < DID_WELL)
        self.result = compare(both, doubtful if self.take_back else ())
        if not self.result["kept"]:
            unwrap(runner.model).load_state_dict(self.start["weights"])

    def _soften_check(self, runner: Runner) -> None:
        """Only after a new kind of object, and less if they were many or many photos are empty."""
        check, sampler = unwrap(runner.model).presence_head, runner.train_dataloader.sampler
        if check and self.start["share"] == 1 and hasattr(sampler, "kinds"):  # a FineTuneSampler
            objects, empty = map(len, sampler.kinds)
            doubt = (FEW / max(objects, FEW)) ** 0.5 * objects / (objects + empty)
            check.classify.bias.data += self.lenience * doubt

    def after_train(self, runner: Runner) -> None:
        self.bar.close()
        lines = []
        if self.result:  # else a finished run was resumed, and nothing was done
            _store(runner, progress=1, **self.result)
            rows = [["Held out", "Before", "After"], *self.result["rows"]]
            lines = [align(rows, left=1)] * (len(rows) > 1) + [self.result["verdict"]]
            runner.logger.info("\n".join(lines))
        if is_main_process():
            command = f"cisnet predict PHOTOS --out OUT --model {shlex.quote(runner.cfg.work_dir)}"
            print("", *lines, "To use the model, run:", printable(f"  {command}"), sep="\n")


def _with_fixed_norms(model: Any) -> Any:
    for module in model.modules():
        if isinstance(module, nn.modules.batchnorm._BatchNorm):
            module.eval()
    return model


@torch.no_grad()
def _held_out_scores(runner: Runner) -> Scores:
    model = unwrap(runner.model).eval()
    batches = () if runner._val_loop is None else runner.val_dataloader
    own = {k: x for batch in batches for k, x in _scores(model.val_step(batch)).items()}
    return {name: x for part in all_gather_object(own) for name, x in part.items()}


def _scores(samples: Sequence[Any]) -> Scores:
    scores = {}
    for sample in (x for x in samples if x.set_name != "trained-on"):
        label = sample.gt_sem_seg.data
        true, found = label == 1, (sample.pred_sem_seg.data > 0) & (label != IGNORE)
        total = int(true.sum() + found.sum())
        dice = 2 * int((true & found).sum()) / total if total else 1.0
        scores[sample.pair.name] = bool(true.any()), dice
    return scores


def _store(runner: Runner, **state: Any) -> None:
    if is_main_process():
        write_atomically(Path(runner.log_dir, FILE), json.dumps(state).encode())
