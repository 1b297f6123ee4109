"""Keeps a training run's folder to itself."""

from pathlib import Path

from filelock import FileLock, Timeout
from mmengine.config import Config
from mmengine.dist import master_only
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS

from ..errors import InputError
from ..io.outputs import OutputFolder
from .cleanup import CleaningHook
from .wrappers import is_training


@HOOKS.register_module()
class WorkFolderHook(CleaningHook):
    """Locks the work folder while a run trains in it. The lock ends with the process."""

    priority = "HIGHEST"

    @master_only
    def before_run(self, runner: Runner) -> None:
        if not is_training(runner):
            return
        try:
            self.undo.enter_context(FileLock(Path(runner.work_dir, ".lock"), timeout=0))
        except Timeout:
            raise InputError(
                f"Another run is training in {runner.work_dir}. Give each its own --work-dir."
            ) from None
        except NotImplementedError:
            runner.logger.warning(f"The file system of {runner.work_dir} has no locks.")


class ConfigDumpHook(Hook):
    """Writes the run's config into its work folder, once the run is sure to start."""

    priority = "LOWEST"

    @master_only
    def before_train(self, runner: Runner) -> None:
        name, folder = Path(runner.cfg.filename or "config.py").name, Path(runner.work_dir)
        outputs, path = OutputFolder(folder), folder / name
        if not outputs.may_write(path):
            path = Path(runner.log_dir, name)
            runner.logger.info(f"{folder / name} is left as it is. This run's config is {path}")
        with outputs.writing(path) as partial:
            Config(runner.cfg.to_dict()).dump(partial)  # formatted, unlike the runner's own
