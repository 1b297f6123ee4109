"""Makes a resumed run follow its config, and says how that differs from the run before."""

import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from mmengine.hooks import Hook
from mmengine.runner import EpochBasedTrainLoop, Runner
from mmseg.registry import HOOKS

from ..data.options import as_texts
from ..errors import InputError, listing
from ..zoo.config_text import parse_config
from ..zoo.shipped import latest_checkpoint
from .weight_files import dataset_meta_of, state_of
from .wrappers import is_training, training_digests

#: The parts of a config that decide what a run learns.
_SCHEDULE = ("train_cfg", "optim_wrapper", "param_scheduler")
_COMPARED = ("model", "train_dataloader", "randomness", *_SCHEDULE)


@HOOKS.register_module()
class ResumeHook(Hook):
    """Names what differs from the checkpoint's run, and refuses data that share nothing with it.

    mmengine takes the learning rate and the schedule from the checkpoint, so extra epochs would run
    at the old schedule's last rate. Here they become those of an unbroken run of today's config.
    """

    priority = "HIGHEST"  # ahead of WeightsHook, which takes `trained_on` out of the checkpoint
    settings: list[dict[str, Any]] | None = None

    def before_run(self, runner: Runner) -> None:
        # mmengine would look where the folder once was, or start afresh with no `last_checkpoint`.
        if runner._resume and not runner._load_from:
            latest = latest_checkpoint(Path(runner.work_dir))
            runner._load_from = str(latest) if latest else None

    def after_load_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        if not (runner._resume and is_training(runner)):
            return
        state_of(checkpoint, str(runner._load_from))  # refuses what is no checkpoint
        meta = checkpoint.get("meta", {})
        if not (before := parse_config(meta.get("cfg"))) or "epoch" not in meta:
            return
        now = parse_config(runner.cfg.pretty_text)
        changes = [x for key in _COMPARED for x in _changes(before.get(key), now.get(key), key)]
        changes += _compare_data(runner, checkpoint, before, now)
        if changes:
            runner.logger.warning(f"This run differs from the one it resumes:{listing(changes)}")
        if meta["iter"] >= runner.max_iters and meta["epoch"] >= (runner.max_epochs or 0):
            runner.logger.warning("The run is finished. Raise train_cfg.max_epochs to train more.")
        length = checkpoint.get("message_hub", {}).get("runtime_info", {}).get("max_iters")
        if length != runner.max_iters or any(before.get(k) != now.get(k) for k in _SCHEDULE):
            self._replay_schedule(runner, checkpoint)

    def _replay_schedule(self, runner: Runner, checkpoint: dict) -> None:
        schedulers: Any = runner.param_schedulers or []
        if not isinstance(schedulers, list) or any(hasattr(x, "need_val_args") for x in schedulers):
            return  # these depend on more than the step
        length, meta = len(runner.train_dataloader), checkpoint["meta"]
        by_epoch = isinstance(runner.train_loop, EpochBasedTrainLoop)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of steps with no step of the optimiser between them
            for step in range(1, (meta["epoch"] * length if by_epoch else meta["iter"]) + 1):
                for scheduler in schedulers:
                    if not scheduler.by_epoch or (by_epoch and step % length == 0):
                        scheduler.step()
        checkpoint["param_schedulers"] = [dict(x.state_dict()) for x in schedulers]
        if not schedulers:
            del checkpoint["param_schedulers"]
        groups = runner.optim_wrapper.param_groups
        self.settings = [{k: v for k, v in group.items() if k != "params"} for group in groups]

    def before_train(self, runner: Runner) -> None:
        if self.settings:  # loading the optimiser has brought the old ones back
            for group, settings in zip(
                runner.optim_wrapper.param_groups, self.settings, strict=True
            ):
                group.update(settings)


def _changes(before: Any, now: Any, path: str) -> Iterator[str]:
    if isinstance(before, list) and isinstance(now, list) and len(before) == len(now):
        before, now = dict(enumerate(before)), dict(enumerate(now))
    if isinstance(before, Mapping) and isinstance(now, Mapping):
        for key in {**before, **now}:
            yield from _changes(before.get(key), now.get(key), f"{path}.{key}")
    elif before != now and not path.endswith(("trained_on", "holdout_by")):  # the run sets these
        yield f"{path} was {before!r}, and is {now!r}"


def _compare_data(runner: Runner, checkpoint: dict, before: dict, now: dict) -> list[str]:
    seen = set(dataset_meta_of(checkpoint).get("trained_on", "").split())
    images = set(training_digests(runner.train_dataloader.dataset))
    old, new = ((cfg.get("train_dataloader") or {}).get("dataset", {}) for cfg in (before, now))
    old_sets, new_sets = (set(as_texts(x.get("sets") or [])) for x in (old, new))
    if (images and not images & seen) or (
        not images and (old.get("images") or (old_sets and not old_sets & new_sets))
    ):
        raise InputError(
            f"The run to resume trained on {old.get('images') or old.get('sets')}, and shares no "
            f"image with {new.get('images') or new.get('sets')}. Name the same data, or fine-tune "
            "it with --load-from in another --work-dir."
        )
    return [f"{len(images - seen):,} training images are new"] if images - seen else []
