"""Workarounds for the MM libraries and for differences between torch versions."""

import contextlib
import gc
import io
import os
import warnings
from collections.abc import Iterator
from typing import Any

import torch
from torch import nn


def import_mmseg_quietly() -> None:
    """The OneDL releases announce, on import, optional parts that nothing here uses."""
    with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
        warnings.filterwarnings("ignore", "Fail to import ``MultiScaleDeformableAttention``")
        import mmseg.datasets
        import mmseg.models  # noqa: F401


@contextlib.contextmanager
def weights_only() -> Iterator[None]:
    """Overrules mmengine, which unpickles a checkpoint in full if the safe way fails."""
    name = "TORCH_FORCE_WEIGHTS_ONLY_LOAD"
    before = os.environ.get(name, "0")
    os.environ[name] = "1"
    try:
        yield
    finally:
        os.environ[name] = before


def unwrap(model: nn.Module) -> Any:
    """The segmentor inside a DDP or TTA wrapper. mmengine's own test knows only the first."""
    while isinstance(inner := getattr(model, "module", None), nn.Module):
        model = inner
    return model


def has_native_bfloat16(device: torch.device) -> bool:
    """torch's public checks say yes to emulation too, which is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= (9 if torch.version.hip else 8)
    # torch 2.1 cannot tell, so it gets float32.
    return device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()


def has_fused_optimisers(device: torch.device) -> bool:
    """On a CPU they came with torch 2.4, and raise before that."""
    return device.type == "cuda" or (device.type == "cpu" and torch.__version__ >= "2.4")


def start_cpu_ranks(cfg: Any) -> None:
    """Lets ``--launcher pytorch`` run without GPUs, where mmengine would select a CUDA device."""
    if cfg.launcher == "pytorch" and not torch.cuda.is_available():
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
