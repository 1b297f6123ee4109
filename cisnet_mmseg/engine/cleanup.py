"""Hooks that must undo something however their run ends. mmengine tells them only of success."""

import atexit
from contextlib import ExitStack
from functools import cached_property

from mmengine.hooks import Hook
from mmengine.runner import Runner


class CleaningHook(Hook):
    """What it puts on ``undo`` is done when the run ends, or else when the process does."""

    @cached_property
    def undo(self) -> ExitStack:
        stack = ExitStack()
        atexit.register(stack.close)
        return stack

    def after_run(self, runner: Runner) -> None:
        self.undo.close()


def clean_up(runner: Runner) -> None:
    """Does it now, for a run that failed or was stopped."""
    for hook in runner.hooks:
        if isinstance(hook, CleaningHook):
            hook.undo.close()
