"""What training and testing share: the config's common settings, and the runner."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mmengine.logging import MessageHub, MMLogger
from mmengine.registry import DefaultScope
from mmengine.visualization import Visualizer
from mmseg.registry import RUNNERS, VISUALIZERS

from ..data.options import DataOptions
from ..engine.runner import QuietRunner
from ..io import StrPath
from .ranks import start_cpu_ranks, stop_ranks


def configure(
    cfg: Any,
    name: StrPath,
    data: DataOptions | None,
    work_dir: StrPath | None,
    options: Mapping[str, Any] | None,
    compiled: bool,
    launcher: str,
) -> None:
    """Applies the arguments that :func:`train` and :func:`test` share. ``name`` is the config's."""
    cfg.launcher = launcher
    cfg.merge_from_dict(dict(options or {}))
    if compiled:
        cfg.model.compiled = True
    cfg.work_dir = work_folder(cfg, name, work_dir, options)
    if data:
        data.apply(cfg)
    # A config need not inherit ours, and its weights must be loaded safely all the same.
    hooks = cfg.default_hooks = cfg.get("default_hooks") or {}
    if not any(
        h and h.get("type") == "WeightsHook"
        for h in [*hooks.values(), *(cfg.get("custom_hooks") or [])]
    ):
        cfg.default_hooks.weights = dict(type="WeightsHook")


def work_folder(
    cfg: Any, name: StrPath, work_dir: StrPath | None, options: Mapping[str, Any] | None
) -> str:
    """The argument, or else the options' folder, the config's, or one named after the config."""
    named = work_dir or (options or {}).get("work_dir") or cfg.get("work_dir")
    return str(named or Path("work_dirs", Path(name).stem))


@contextmanager
def running(cfg: Any) -> Iterator[Any]:
    """The runner that the config asks for, with a log and a visualizer of its own."""
    start_cpu_ranks(cfg)
    with _own_singletons(cfg):
        yield (RUNNERS.build if "runner_type" in cfg else QuietRunner.from_cfg)(cfg)
    if cfg.launcher != "none":
        stop_ranks()


@contextmanager
def _own_singletons(cfg: Any) -> Iterator[None]:
    """mmengine keeps these by name until the process ends, so a later run would share them."""
    visualizer = VISUALIZERS.get((cfg.get("visualizer") or {}).get("type", "Visualizer"))
    kinds = {MMLogger, MessageHub, DefaultScope, Visualizer, visualizer or Visualizer}
    before = {kind: dict(kind._instance_dict) for kind in kinds}
    for kind in kinds:
        kind._instance_dict.clear()
    try:
        yield
    finally:
        for logger in MMLogger._instance_dict.values():
            for handler in logger.handlers:
                handler.close()
        for kind, instances in before.items():
            kind._instance_dict.clear()
            kind._instance_dict.update(instances)
