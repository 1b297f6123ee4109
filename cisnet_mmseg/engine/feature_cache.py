"""Gives a frozen backbone its cache for the length of a training run."""

import shutil
from pathlib import Path

from mmengine.dist import barrier, get_world_size
from mmengine.runner import Runner
from mmseg.registry import HOOKS

from ..models.backbones.feature_cache import FeatureCache
from .cleanup import CleaningHook
from .wrappers import unwrap


@HOOKS.register_module()
class FeatureCacheHook(CleaningHook):
    """Computes the features of each distinct training input once, on a CPU.

    A GPU computes them faster than a disk returns them, so there this does nothing. Nor does it
    for a backbone with unfrozen blocks, whose features change.

    Args:
        max_gb: The most to store. No more than half of the free disk is taken either.
        folder: Where to keep the features for later runs. By default they go to the work folder,
            and are deleted when training ends, also if it is stopped or fails.
    """

    def __init__(self, max_gb: float = 16, folder: str | None = None) -> None:
        self.max_gb = max_gb
        self.folder = folder

    def before_train(self, runner: Runner) -> None:
        model = unwrap(runner.model)
        if next(model.parameters()).device.type != "cpu" or model.backbone.unfrozen:
            return
        folder = Path(self.folder or Path(runner.work_dir, "features")).expanduser()
        folder.mkdir(parents=True, exist_ok=True)
        cache = model.backbone.cache = FeatureCache(folder, int(self.max_gb * 1e9))
        cache.room = min(cache.room, shutil.disk_usage(folder).free // 2) // get_world_size()
        if not self.folder:
            self.undo.callback(cache.clear)
        runner.logger.info(
            f"Up to {max(cache.room, 0) / 1e9:.1f} GB more of features will be kept in {folder}. "
            "Steps get faster as it fills."
        )

    def after_train(self, runner: Runner) -> None:
        barrier()  # no rank clears the folder while another still fills it
        unwrap(runner.model).backbone.cache = None
