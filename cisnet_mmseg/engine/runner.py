"""The runner behind the ``cisnet`` command."""

import logging
from typing import Any

from mmengine.logging import MMLogger
from mmengine.runner import Runner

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


class QuietRunner(Runner):
    """``Runner`` that keeps its long opening lines for the log file."""

    def build_logger(self, *args: Any, **kwargs: Any) -> MMLogger:
        logger = super().build_logger(*args, **kwargs)
        for handler in logger.handlers:
            if not isinstance(handler, logging.FileHandler):
                handler.addFilter(lambda record: not str(record.msg).startswith(_FOR_THE_FILE))
        return logger

    def dump_config(self) -> None:
        # A test run would replace the config that training left in the work folder.
        if self._train_loop is not None:
            super().dump_config()
