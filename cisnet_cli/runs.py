"""What ``train`` and ``test`` share: MMSegmentation's flags, the config and the runner."""

import argparse
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cisnet_core.configs import read_config

from .options import add_data_arguments, check_folders

LOADERS = ("train_dataloader", "val_dataloader", "test_dataloader")


class _ConfigOptions(argparse.Action):
    """mmengine's ``DictAction``, imported late so that ``--help`` needs no torch."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
        from mmengine.config import DictAction

        if bad := [value for value in values if "=" not in value]:
            parser.error(f"--cfg-options takes KEY=VALUE, not {bad[0]!r}")
        DictAction(self.option_strings, self.dest)(parser, namespace, values)


def add_run_arguments(parser: argparse.ArgumentParser) -> None:
    """The flags of both of MMSegmentation's scripts, and the data's."""
    parser.add_argument("--work-dir", metavar="DIR", help="for logs and checkpoints")
    parser.add_argument(
        "--cfg-options",
        nargs="+",
        action=_ConfigOptions,
        metavar="KEY=VALUE",
        help="settings to change in the config, such as model.precision=float32",
    )
    parser.add_argument(
        "--compile", action="store_true", help="compile the model first: for long runs and GPUs"
    )
    parser.add_argument("--launcher", choices=["none", "pytorch", "slurm", "mpi"], default="none")
    parser.add_argument("--local_rank", "--local-rank", type=int, default=0, help=argparse.SUPPRESS)
    add_data_arguments(parser)


def load_config(args: argparse.Namespace) -> Any:
    """The config with the shared flags applied."""
    check_folders(args)
    import cisnet_mmseg  # noqa: F401 (mmengine would reword an error in this import)

    os.environ.setdefault("LOCAL_RANK", str(args.local_rank))
    cfg = read_config(args.config)
    cfg.launcher = args.launcher
    cfg.merge_from_dict(args.cfg_options or {})
    if args.compile:
        cfg.model.compiled = True
    cfg.work_dir = (
        args.work_dir or cfg.get("work_dir") or str(Path("work_dirs", Path(args.config).stem))
    )
    for dataset in datasets(cfg):
        if args.data_root:
            dataset.data_root = args.data_root
        if args.images:
            dataset.update(images=_absolute(args.images), masks=_absolute(args.masks))
        if args.exclude:
            dataset.exclude = args.exclude
    return cfg


def _absolute(path: str) -> str:
    return str(Path(path).expanduser().absolute())


def datasets(cfg: Any, loaders: tuple[str, ...] = LOADERS) -> Iterator[Any]:
    """The configs of the loaders' data sets, inside any wrappers."""
    stack = [cfg[loader].dataset for loader in loaders if cfg.get(loader)]
    while stack:
        dataset = stack.pop()
        if inner := dataset.get("datasets") or ([dataset.dataset] if "dataset" in dataset else []):
            stack += inner
        else:
            yield dataset


def skip_training_images(cfg: Any, loader: str) -> None:
    """Of two folders, only the images that ``load_from`` was not trained on are a test of it."""
    from cisnet_mmseg.checkpoints import dataset_meta_of, read_checkpoint

    own = [dataset for dataset in datasets(cfg, (loader,)) if dataset.get("images")]
    if own and cfg.get("load_from"):
        known = dataset_meta_of(read_checkpoint(str(cfg.load_from)))
        for dataset in own if "trained_on" in known else []:
            dataset.trained_on = known["trained_on"]


def launch(cfg: Any, stage: str) -> None:
    """Builds the runner that the config asks for, and runs its ``train`` or ``test``."""
    from mmseg.registry import RUNNERS

    from cisnet_mmseg.compat import start_cpu_ranks, stop_ranks
    from cisnet_mmseg.engine.runner import QuietRunner

    start_cpu_ranks(cfg)
    build = RUNNERS.build if "runner_type" in cfg else QuietRunner.from_cfg
    getattr(build(cfg), stage)()
    if cfg.launcher != "none":
        stop_ranks()
