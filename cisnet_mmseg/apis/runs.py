"""What training and testing share: the config's common settings, and the runner."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import mmengine.device.utils
import torch
from mmengine.logging import MessageHub, MMLogger
from mmengine.registry import DefaultScope
from mmengine.visualization import Visualizer
from mmseg.registry import RUNNERS, VISUALIZERS

from ..data.options import LOADERS, DataOptions, datasets, forget_own_images
from ..engine.cleanup import clean_up
from ..engine.runner import with_fixes
from ..engine.work_folder import ConfigDumpHook
from ..io import StrPath
from ..io.outputs import check_writable
from ..parallel import usable_cores
from .ranks import start_ranks, stop_ranks

_HOOKS = dict(
    work_folder="WorkFolderHook", resume="ResumeHook", device="DeviceHook", weights="WeightsHook"
)


def configure(
    cfg: Any,
    name: StrPath,
    data: DataOptions | None,
    work_dir: StrPath | None,
    options: Mapping[str, Any] | None,
    compiled: bool,
    launcher: str,
    device: torch.device,
) -> None:
    """Applies the arguments that :func:`train` and :func:`test` share. ``name`` is the config's."""
    options = options or {}
    cfg.launcher = launcher
    _merge_options(cfg, options)
    if compiled:
        cfg.model.compiled = True
    cfg.work_dir = work_folder(cfg, name, work_dir, options)
    if data:
        data.apply(cfg)
    _set_up_workers(cfg, options, device)
    _add_missing_hooks(cfg)


def _merge_options(cfg: Any, options: Mapping[str, Any]) -> None:
    """An option that names data sets wins over the own images of a dumped config."""
    for key in options:
        if key.endswith(("dataset.sets", "dataset.data_root")):
            for dataset in datasets(cfg, (key.partition(".")[0],)):
                if dataset.get("sets") or key.endswith("sets"):
                    forget_own_images(dataset)
    cfg.merge_from_dict(dict(options))


def _set_up_workers(cfg: Any, options: Mapping[str, Any], device: torch.device) -> None:
    if device.type == "cuda" and cfg.get("workers_on_gpu"):
        spare = min(cfg.workers_on_gpu, usable_cores())
        for loader in LOADERS:
            if cfg.get(loader) and f"{loader}.num_workers" not in options:
                cfg[loader].num_workers = cfg[loader].get("num_workers") or spare
    if sys.platform == "darwin" and cfg.get("env_cfg", {}).get("mp_cfg"):
        cfg.env_cfg.mp_cfg.mp_start_method = "spawn"  # a forked worker can crash there


def _add_missing_hooks(cfg: Any) -> None:
    """A config need not inherit ours, and its run gets the same guarantees."""
    cfg.default_hooks = cfg.get("default_hooks") or {}
    hooks = [*cfg.default_hooks.values(), *(cfg.get("custom_hooks") or [])]
    present = {hook.get("type") for hook in hooks if hook}
    cfg.default_hooks.update({key: dict(type=x) for key, x in _HOOKS.items() if x not in present})


def work_folder(
    cfg: Any, name: StrPath, work_dir: StrPath | None, options: Mapping[str, Any] | None
) -> str:
    """The argument, or else the options' folder, the config's, or one named after the config."""
    named = work_dir or (options or {}).get("work_dir") or cfg.get("work_dir")
    return str(named or Path("work_dirs", Path(name).stem))


@contextmanager
def running(cfg: Any, device: torch.device) -> Iterator[Any]:
    """The runner that the config asks for, on ``device``, with its own log and visualizer."""
    check_writable(Path(cfg.work_dir))
    start_ranks(cfg, device)
    # The runner prints its config for the log and for each checkpoint, and yapf takes a second.
    vars(cfg)["_format_python_code"] = False
    kind = cfg.get("runner_type", "Runner")
    with _own_singletons(cfg), _on(device):
        runner = with_fixes(RUNNERS.get(kind) if isinstance(kind, str) else kind).from_cfg(cfg)
        runner.register_hook(ConfigDumpHook())
        try:
            yield runner
        finally:
            clean_up(runner)
    if cfg.launcher != "none":
        stop_ranks()


@contextmanager
def _on(device: torch.device) -> Iterator[None]:
    """mmengine chooses a device as it is imported, such as a Mac's GPU, and takes no argument."""
    before, mmengine.device.utils.DEVICE = mmengine.device.utils.DEVICE, device.type
    try:
        with (
            nullcontext()
            if device.type == "cpu" or device.index is None
            else torch.cuda.device(device)
        ):
            yield
    finally:
        mmengine.device.utils.DEVICE = before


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
