"""``cisnet train``."""

import argparse
import copy
from pathlib import Path
from typing import Any

from cisnet_core.errors import InputError
from cisnet_core.shipped import find_checkpoint

from .options import OWN_DATA_HOLDOUT
from .runs import add_run_arguments, datasets, launch, load_config, skip_training_images


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", help="a config file, or a shipped config's name")
    parser.add_argument("--resume", action="store_true", help="go on from the latest checkpoint")
    parser.add_argument("--amp", action="store_true", help="mixed precision on any hardware")
    parser.add_argument(
        "--load-from", metavar="CHECKPOINT", help="weights to fine-tune: a file, small or base"
    )
    parser.add_argument(
        "--holdout",
        type=float,
        metavar="SHARE",
        help="the share of the training images to validate on instead "
        f"(default: {OWN_DATA_HOLDOUT} with --images, else the config's)",
    )
    add_run_arguments(parser)


def run(args: argparse.Namespace) -> None:
    cfg = load_config(args)
    cfg.resume = args.resume
    named = "load_from" in (args.cfg_options or {})  # the stock way to pick what to resume
    pointer = Path(cfg.work_dir, "last_checkpoint")
    if args.resume and not named and pointer.is_file():
        # mmengine would go back to the weights that were fine-tuned, or to where the folder was.
        last = pointer.read_text().strip()
        beside = pointer.with_name(Path(last).name)
        cfg.load_from = beside if beside.is_file() else last
    elif not named or args.load_from:
        cfg.load_from = args.load_from or cfg.get("load_from")
        cfg.resume = args.resume and not cfg.load_from
    if cfg.get("load_from"):
        cfg.load_from = find_checkpoint(cfg.load_from)
    if args.holdout is not None or args.images:
        _hold_out(cfg, OWN_DATA_HOLDOUT if args.holdout is None else args.holdout)
    skip_training_images(cfg, "val_dataloader")
    if args.amp:
        _mix_precision(cfg)
    launch(cfg, "train")


def _hold_out(cfg: Any, share: float) -> None:
    """Validates on a part of the training images, prepared and scored as test images are."""
    if cfg.train_dataloader.dataset.type != "CODDataset":
        raise InputError("--holdout and --images need a config whose data set is a CODDataset.")
    for dataset in datasets(cfg):
        dataset.holdout = share
    cfg.val_dataloader = cfg.val_evaluator = cfg.val_cfg = None
    if share:
        cfg.val_dataloader = copy.deepcopy(cfg.test_dataloader)
        cfg.val_dataloader.dataset = dict(
            cfg.train_dataloader.dataset, split="val", pipeline=cfg.test_dataloader.dataset.pipeline
        )
        cfg.val_evaluator = copy.deepcopy(cfg.test_evaluator)
        cfg.val_cfg = dict(type="ValLoop")


def _mix_precision(cfg: Any) -> None:
    """bfloat16, emulated if need be; on a GPU without it, float16 with loss scaling."""
    import torch

    from cisnet_mmseg.compat import has_native_bfloat16

    if cfg.model.type == "EncoderDecoder":
        cfg.model.type = "CODSegmentor"
    ours = cfg.model.type == "CODSegmentor"
    if torch.cuda.is_available() and not (ours and has_native_bfloat16(torch.device("cuda"))):
        cfg.optim_wrapper.update(type="AmpOptimWrapper", loss_scale="dynamic")
        if ours:
            cfg.model.precision = "float16"
    elif ours:
        cfg.model.precision = "bfloat16"
    else:
        raise InputError(f"--amp needs a GPU for a {cfg.model.type}. Leave it out.")
