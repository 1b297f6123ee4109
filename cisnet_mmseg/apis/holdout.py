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


def skip_training_images(cfg: Any, loader: str) -> None:
    """Of two folders, only the images that ``load_from`` was not trained on are a test of it."""
    own = [dataset for dataset in datasets(cfg, (loader,)) if dataset.get("images")]
    if own and cfg.get("load_from"):
        known = dataset_meta_of(read_checkpoint(str(cfg.load_from)))
        for dataset in own if "trained_on" in known else []:
            dataset.trained_on = known["trained_on"]
