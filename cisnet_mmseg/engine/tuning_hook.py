"""Gives a run the process-wide speed-ups, whichever script starts it."""

from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS

from ..process import tune_process


@HOOKS.register_module()
class TuneProcessHook(Hook):
    """Calls :func:`cisnet_mmseg.tune_process` when a run starts."""

    priority = "HIGHEST"

    def before_run(self, runner: Runner) -> None:
        tune_process(training=True)
