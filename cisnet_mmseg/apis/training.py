"""Training."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from ..data.options import DataOptions, choose_sets
from ..data.splits import OWN_DATA_HOLDOUT
from ..devices import choose_device, has_native_bfloat16
from ..errors import InputError
from ..io import StrPath
from ..zoo.configs import read_config
from ..zoo.shipped import MODELS, find_checkpoint, latest_checkpoint
from .configs import adapt_to_fine_tuning, config_for
from .holdout import skip_training_images, validate_on_held_out
from .runs import configure, running, work_folder


def train(
    config: StrPath,
    data: DataOptions | None = None,
    *,
    work_dir: StrPath | None = None,
    load_from: StrPath | None = None,
    resume: bool = False,
    holdout: float | None = None,
    seed: int | None = None,
    options: Mapping[str, Any] | None = None,
    amp: bool = False,
    device: Any = None,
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
        seed: Of the first weights, the order of the images and their augmentation.
        options: Settings to change in the config, such as ``{"train_cfg.max_epochs": 4}``.
        amp: Use mixed precision on any hardware.
        device: ``"cpu"``, ``"cuda"`` or ``"cuda:N"``. By default a GPU, if there is one.
    """
    device = choose_device(device, long_run=True)
    cfg, options = read_config(config), options or {}
    folder = Path(work_folder(cfg, config, work_dir, options))
    # With --resume, load_from in the options is the stock way to pick what to resume.
    named = options.get("load_from") if resume and not load_from else None
    resumed = named or (resume and _last_checkpoint(folder))
    start = resumed or load_from or options.get("load_from", cfg.get("load_from"))
    weights = find_checkpoint(start) if start else None
    cfg = config_for(config, weights)
    if weights and config in MODELS and data and data.images:
        adapt_to_fine_tuning(cfg, weights, bool(resumed))
    configure(cfg, config, data, folder, options, compiled, launcher, device)
    choose_sets(cfg, "train_dataloader", data.sets if data else ())
    cfg.load_from, cfg.resume = weights, bool(resumed)
    if seed is not None:
        cfg.randomness = dict(cfg.get("randomness") or {}, seed=seed)
    if holdout is not None or (data and data.images):
        validate_on_held_out(cfg, OWN_DATA_HOLDOUT if holdout is None else holdout)
    skip_training_images(cfg)
    if amp:
        _mix_precision(cfg, device)
    if cfg.model.get("precision") == "float16" and device.type == "cuda":
        cfg.optim_wrapper.update(type="AmpOptimWrapper", loss_scale="dynamic")
    with running(cfg, device) as runner:
        runner.train()
    return Path(cfg.work_dir)


def _last_checkpoint(folder: Path) -> StrPath | None:
    """mmengine would go back to the weights that were fine-tuned, or to where the folder was."""
    pointer = folder / "last_checkpoint"  # it alone knows of a hook's `out_dir`
    return latest_checkpoint(folder) or (pointer.read_text().strip() if pointer.is_file() else None)


def _mix_precision(cfg: Any, device: torch.device) -> None:
    """bfloat16, emulated if need be; on a GPU without it, float16 with loss scaling."""
    if cfg.model.type == "EncoderDecoder":
        cfg.model.type = "CODSegmentor"
    ours = cfg.model.type == "CODSegmentor"
    if device.type == "cuda" and not (ours and has_native_bfloat16(device)):
        cfg.optim_wrapper.update(type="AmpOptimWrapper", loss_scale="dynamic")
        if ours:
            cfg.model.precision = "float16"
    elif ours:
        cfg.model.precision = "bfloat16"
    else:
        raise InputError(f"--amp needs a GPU for a {cfg.model.type}. Leave it out.")
