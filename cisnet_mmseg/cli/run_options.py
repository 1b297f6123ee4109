"""The flags that ``train`` and ``test`` share with MMSegmentation's scripts."""

import argparse
import os
from typing import Any

from .data_options import add_data_arguments, data_options
from .options import add_device_argument


class _ConfigOptions(argparse.Action):
    """mmengine's ``DictAction``, imported late so that ``--help`` needs no torch."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
        from mmengine.config import DictAction

        if bad := [value for value in values if "=" not in value]:
            parser.error(f"--cfg-options takes KEY=VALUE, not {bad[0]!r}")
        DictAction(self.option_strings, self.dest)(parser, namespace, values)


def add_config_options(parser: argparse.ArgumentParser) -> None:
    """Adds ``--cfg-options``."""
    parser.add_argument(
        "--cfg-options",
        nargs="+",
        action=_ConfigOptions,
        metavar="KEY=VALUE",
        help="settings to change in the config, such as model.precision=float32",
    )


def add_run_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the flags of both of MMSegmentation's scripts, and the data's."""
    parser.add_argument("--work-dir", metavar="DIR", help="for logs and checkpoints")
    add_config_options(parser)
    parser.add_argument(
        "--compile", action="store_true", help="compile the model first: for long runs and GPUs"
    )
    add_device_argument(parser)
    parser.add_argument("--launcher", choices=["none", "pytorch", "slurm", "mpi"], default="none")
    parser.add_argument("--local_rank", "--local-rank", type=int, default=0, help=argparse.SUPPRESS)
    add_data_arguments(parser)


def run_settings(args: argparse.Namespace) -> dict[str, Any]:
    """Those flags as arguments of ``apis.train`` and ``apis.test``."""
    os.environ.setdefault("LOCAL_RANK", str(args.local_rank))
    return dict(
        data=data_options(args),
        work_dir=args.work_dir,
        options=args.cfg_options,
        device=args.device,
        compiled=args.compile,
        launcher=args.launcher,
    )
