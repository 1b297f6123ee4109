"""The runner behind the ``cisnet`` command."""

import logging
from typing import Any

from mmengine.logging import MMLogger
from timm.layers import convert_sync_batchnorm
from torch import nn

_AnyRunner: Any = object

_FOR_THE_FILE = (
    "\n---",  # the environment
    "Config:",
    "Hooks will be executed",
    "Distributed training is not used",
    "backbone out_",
    "Exp name:",
    "paramwise_options",
    '"FileClient" will be deprecated',
    '"HardDiskBackend" is the alias',
    "Could not safely load weights",  # announces a fallback that `weights_only` prevents
)


class RunnerFixes(_AnyRunner):
    """Goes in front of any runner class. It keeps the long opening lines for the log file."""

    def build_logger(self, *args: Any, **kwargs: Any) -> MMLogger:
        logger = super().build_logger(*args, **kwargs)
        for handler in logger.handlers:
            if not isinstance(handler, logging.FileHandler):
                handler.addFilter(lambda record: not str(record.msg).startswith(_FOR_THE_FILE))
        return logger

    def dump_config(self) -> None:
        """Does nothing. mmengine's would replace any file of the config's name, even in a test."""

    def _log_env(self, *args: Any) -> None:
        # It looks for a compiler, and fails on Windows without Visual Studio.
        try:
            super()._log_env(*args)
        except Exception as error:
            self.logger.info(f"The environment could not be listed: {error}")

    def wrap_model(self, model_wrapper_cfg: Any, model: nn.Module) -> Any:
        if not self.distributed or self.cfg.get("sync_bn") != "torch":
            return super().wrap_model(model_wrapper_cfg, model)
        # mmengine's converter drops the activation that timm's BatchNormAct2d holds.
        self.cfg.sync_bn = None
        try:
            return super().wrap_model(model_wrapper_cfg, convert_sync_batchnorm(model))
        finally:
            self.cfg.sync_bn = "torch"


def with_fixes(runner: type) -> Any:
    """A runner class with :class:`RunnerFixes`."""
    return type(runner.__name__, (RunnerFixes, runner), {})
