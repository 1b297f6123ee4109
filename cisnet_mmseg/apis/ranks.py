"""Starts and stops the processes of a distributed run."""

import gc
import os
from typing import Any

import torch

from ..devices import choose_device
from ..errors import InputError


def start_ranks(cfg: Any, device: torch.device) -> None:
    """Lets ``--launcher pytorch`` run without GPUs, where mmengine would select a CUDA device."""
    if cfg.launcher != "none" and device.index is not None:
        raise InputError("Each rank takes its own GPU. Use --device cuda, or CUDA_VISIBLE_DEVICES.")
    if cfg.launcher == "pytorch" and device.type == "cuda":
        choose_device(f"cuda:{os.environ['LOCAL_RANK']}")
    elif cfg.launcher == "pytorch":
        if not torch.distributed.is_initialized():
            torch.distributed.init_process_group("gloo")
        cfg.model_wrapper_cfg = dict(
            type="MMDistributedDataParallel",
            device_ids=None,
            broadcast_buffers=False,
            find_unused_parameters=cfg.get("find_unused_parameters", False),
        )


def stop_ranks() -> None:
    """mmengine leaves the group open, and gloo's threads can then abort a process as it exits."""
    torch.distributed.barrier()
    torch.distributed.destroy_process_group()
    gc.collect()  # the runner's cycles hold the last references to the group
