"""Training."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from ..data.options import DataOptions
from ..data.splits import OWN_DATA_HOLDOUT
from ..devices import has_native_bfloat16
from ..errors import InputError
from ..io import StrPath
from ..zoo.configs import read_config
from ..zoo.shipped import find_checkpoint
from .holdout import skip_training_images, validate_on_held_out
from .runs import configure, running


def train(
    config: StrPath,
    data: DataOptions | None = None,
    *,
    work_dir: StrPath | None = None,
    load_from: StrPath | None = None,
    resume: bool = False,
    holdout: float | None = None,
    options: Mapping[str, Any] | None = None,
    amp: bool = False,
    compiled: bool = False,
    launcher: str = "none",
) -> Path:
    """Trains a model as ``cisnet train`` does, and returns its work folder.

    Example: ``train("small", DataOptions(images="photos", masks="masks"), load_from="small")``

    Args:
        config: A config file, or a shipped config's name.
        data: Where the images are, if not where the config says.
        load_from: Weights to fine-tune: a file, a work folder or a shipped model's name.
        resume: Go on from the work folder's latest checkpoint, if it has one.
        holdout: The share of the training images to validate on instead. By default it is a fifth
            of your own images, and what the config says for a named data set.
        options: Settings to change in the config, such as ``{"train_cfg.max_epochs": 4}``.
        amp: Use mixed precision on any hardware.
    """
    cfg = read_config(config)
    configure(cfg, config, data, work_dir, options, compiled, launcher)
    _choose_weights(cfg, load_from, resume, named="load_from" in (options or {}))
    if holdout is not None or (data and data.images):
        validate_on_held_out(cfg, OWN_DATA_HOLDOUT if holdout is None else holdout)
    skip_training_images(cfg, "val_dataloader")
    if amp:
        _mix_precision(cfg)
    with running(cfg) as runner:
        runner.train()
    return Path(cfg.work_dir)


def _choose_weights(cfg: Any, load_from: StrPath | None, resume: bool, named: bool) -> None:
    """``named`` says that the options set ``load_from``, the stock way to pick what to resume."""
    cfg.resume = resume
    pointer = Path(cfg.work_dir, "last_checkpoint")
    if resume and not named and pointer.is_file():
        # mmengine would go back to the weights that were fine-tuned, or to where the folder was.
        last = pointer.read_text().strip()
        beside = pointer.with_name(Path(last).name)
        cfg.load_from = beside if beside.is_file() else last
    elif not named or load_from:
        cfg.load_from = load_from or cfg.get("load_from")
        cfg.resume = resume and not cfg.load_from
    if cfg.get("load_from"):
        cfg.load_from = find_checkpoint(cfg.load_from)


def _mix_precision(cfg: Any) -> None:
    """bfloat16, emulated if need be; on a GPU without it, float16 with loss scaling."""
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
