"""The log of a run with several processes."""

from pathlib import Path

from mmengine.dist import master_only
from mmengine.fileio import dump
from mmengine.hooks import LoggerHook
from mmengine.runner import Runner
from mmseg.registry import HOOKS

from ..io.atomic import write_atomically


@HOOKS.register_module()
class MainRankLoggerHook(LoggerHook):
    """``LoggerHook`` whose file of test scores is written once, and whole.

    In mmengine's own, every rank writes to that file at the same time, which can garble it.
    """

    @master_only
    def after_test_epoch(self, runner: Runner, metrics: dict[str, float] | None = None) -> None:
        scores, line = runner.log_processor.get_log_after_epoch(
            runner, len(runner.test_dataloader), "test", with_non_scalar=True
        )
        runner.logger.info(line)
        text = dump(self._process_tags(scores), file_format="json")
        write_atomically(Path(runner.log_dir, self.json_log_path), text.encode())
