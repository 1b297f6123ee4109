"""Keeps the images that a model learns from out of its validation and its tests."""

import copy
from typing import Any

from ..data.options import datasets
from ..engine.weight_files import dataset_meta_of, read_checkpoint
from ..errors import InputError


def validate_on_held_out(cfg: Any, share: float) -> None:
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


def skip_training_images(cfg: Any) -> None:
    """Tells the data sets what ``load_from`` has learnt from, which is then no test of it.

    A resumed run also keeps its way to split, which was by name if the checkpoint states none.
    """
    divided = [d for d in datasets(cfg) if d.get("images") or d.get("holdout")]
    if divided and cfg.get("load_from"):
        checkpoint = read_checkpoint(str(cfg.load_from))
        for dataset in divided:
            if cfg.get("resume"):
                dataset.holdout_by = checkpoint.get("meta", {}).get("holdout_by", "name")
            if dataset.get("images") and (seen := dataset_meta_of(checkpoint).get("trained_on")):
                dataset.trained_on = seen
