"""Checkpoints that hold only tensors and plain values."""

import locale
import time
from pathlib import Path
from typing import Any

from mmengine.dist import is_main_process, master_only
from mmengine.hooks import CheckpointHook
from mmengine.runner import Runner
from mmseg.registry import HOOKS

from ..errors import InputError
from ..io.atomic import PARTIAL
from ..zoo.formats import FORMAT_KEY, FORMATS
from .portable_state import align_moments, keep_local_settings, make_plain
from .storage import AtomicBackend


@HOOKS.register_module()
class PlainCheckpointHook(CheckpointHook):
    """``CheckpointHook`` whose files load with ``weights_only=True``, on either MM stack.

    A file appears whole or not at all, and an older one goes only once its successor is there. A
    run that starts afresh first moves an earlier run's checkpoints out of its way.

    Args:
        min_seconds: An epoch that ends sooner than this after the last checkpoint gets none, unless
            it is one of the last two.
    """

    def __init__(self, min_seconds: float = 0, **kwargs: Any) -> None:
        self.min_seconds, self.saved_at = min_seconds, time.monotonic()
        if not kwargs.get("backend_args") and "://" not in str(kwargs.get("out_dir")):
            kwargs["backend_args"] = dict(backend="cisnet_atomic")
        super().__init__(**kwargs)

    def before_train(self, runner: Runner) -> None:
        super().before_train(runner)
        self._delete_unfinished()
        if runner.iter == 0:
            self._set_aside(runner)
        align_moments(runner)

    def after_train_epoch(self, runner: Runner) -> None:
        is_due = time.monotonic() - self.saved_at >= self.min_seconds
        if is_due or runner.epoch + 2 >= runner.max_epochs or runner.distributed:  # clocks differ
            super().after_train_epoch(runner)
            self.saved_at = time.monotonic()

    @master_only  # another rank would delete what this one has begun to write meanwhile
    def _delete_unfinished(self) -> None:
        for path in Path(self.out_dir).glob(f"{PARTIAL}*"):  # from a run that was killed
            if path.is_file():  # an export's draft is a folder
                path.unlink(missing_ok=True)

    @master_only
    def _set_aside(self, runner: Runner) -> None:
        folder = Path(self.out_dir)
        ours = (self.filename_tmpl.format("*"), "best_*.pth")
        if earlier := [path for pattern in ours for path in folder.glob(pattern)]:
            aside = folder / f"before_{runner.timestamp}"
            aside.mkdir(exist_ok=True)
            for path in earlier:
                path.rename(aside / path.name)
            Path(runner.work_dir, "last_checkpoint").unlink(missing_ok=True)
            runner.logger.info(f"Moved {len(earlier)} checkpoints of an earlier run to {aside}")

    def _save_checkpoint(self, runner: Runner) -> None:
        if not all(parameter.isfinite().all() for parameter in runner.model.parameters()):
            raise InputError(
                f"The weights are no longer finite at step {runner.iter}, so they were not saved. "
                "Lower the learning rate, or set model.precision=float32."
            )
        super()._save_checkpoint(runner)
        self._sweep()

    def _save_best_checkpoint(self, runner: Runner, metrics: dict) -> None:
        super()._save_best_checkpoint(runner, metrics)
        self._sweep()

    def _save_checkpoint_with_step(self, runner: Runner, step: int, meta: dict) -> None:
        # mmengine's own rewrites `last_checkpoint` in place, where a kill would leave it empty.
        outdated = None
        if self.max_keep_ckpts > 0 and step not in self.keep_ckpt_ids:
            if len(self.keep_ckpt_ids) == self.max_keep_ckpts:
                outdated = self._path(self.keep_ckpt_ids[0])
            self.keep_ckpt_ids.append(step)
            runner.message_hub.update_info("keep_ckpt_ids", list(self.keep_ckpt_ids))
        self.last_ckpt = self._path(step)
        runner.message_hub.update_info("last_ckpt", self.last_ckpt)
        runner.save_checkpoint(
            self.out_dir,
            self.filename_tmpl.format(step),
            save_optimizer=self.save_optimizer,
            save_param_scheduler=self.save_param_scheduler,
            meta=meta,
            by_epoch=self.by_epoch,
            backend_args=self.backend_args,
            **self.args,
        )
        if is_main_process():
            # mmengine reads it in the locale's encoding, which on Windows is no UTF-8.
            pointer = self.last_ckpt.encode(locale.getpreferredencoding(False), "replace")
            AtomicBackend().put(pointer, Path(runner.work_dir, "last_checkpoint"))
            if outdated and self.file_backend.isfile(outdated):
                self.file_backend.remove(outdated)

    def _path(self, step: int) -> str:
        return self.file_backend.join_path(self.out_dir, self.filename_tmpl.format(step))

    def _sweep(self) -> None:
        if isinstance(self.file_backend, AtomicBackend):
            self.file_backend.sweep(Path(self.out_dir))

    def before_save_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        checkpoint["meta"][FORMAT_KEY] = FORMATS["checkpoint"]
        make_plain(checkpoint)

    def after_load_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        keep_local_settings(runner, checkpoint)
