"""Workarounds for the MM libraries and for differences between torch versions."""

import contextlib
import ctypes
import gc
import io
import os
import platform
import warnings
from collections.abc import Iterator
from importlib import metadata
from typing import Any

import torch
from torch import nn

from cisnet_core.errors import InputError

#: OpenMMLab's distributions of each library. OneDL's has the first's name after "onedl-".
_STACK = (
    ("mmengine", "mmengine-lite"),
    ("mmcv", "mmcv-lite"),
    ("mmsegmentation",),
    ("mmpretrain",),
)
#: torch 2.9 made another exporter the default. It takes several times as long, and 2.1 lacks it.
TRACING_EXPORTER: dict[str, Any] = dict(dynamo=False) if torch.__version__ >= "2.5" else {}


def check_one_stack() -> None:
    """Two distributions of a library in one folder have overwritten each other's files."""

    def places(name: str) -> set[str]:
        return {str(found.locate_file("")) for found in metadata.distributions(name=name)}

    pairs = [(name, f"onedl-{names[0]}") for names in _STACK for name in names]
    if clashes := [" ".join(pair) for pair in pairs if places(pair[0]) & places(pair[1])]:
        raise InputError(
            "Two MM stacks are installed over each other. Remove both with\n"
            f"  pip uninstall {' '.join(clashes)}\n"
            "then install cisnet-mmseg again, or put OpenMMLab's releases back."
        )


def import_mmseg_quietly() -> None:
    """The OneDL releases announce, on import, optional parts that nothing here uses."""
    with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
        warnings.filterwarnings("ignore", "Fail to import ``MultiScaleDeformableAttention``")
        import mmseg.datasets
        import mmseg.models  # noqa: F401
    # These are about calls inside the libraries, which a user cannot change.
    for text in ("``build_loss`` would be", "TypedStorage is", ".*broadcast_buffers"):
        warnings.filterwarnings("ignore", text)
    warnings.filterwarnings("ignore", category=SyntaxWarning, module=".*mmpretrain")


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


def check_device(name: str | torch.device | None) -> torch.device:
    """The device of that name, if it is there. By default a GPU if there is one, or the CPU."""
    try:
        device = torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))
    except RuntimeError:
        raise InputError(f"There is no device {name!r}. Use cpu, cuda or cuda:N.") from None
    if device.type == "cuda" and (device.index or 0) >= (count := torch.cuda.device_count()):
        raise InputError(
            f"{device} was asked for, but torch {torch.__version__} sees {count} GPUs. Check the "
            "driver and that torch is a CUDA build, or use the CPU."
        )
    if device.type not in ("cpu", "cuda"):
        raise InputError(f"The device {name!r} is not supported. Use cpu, cuda or cuda:N.")
    return device


def keep_freed_memory() -> None:
    """glibc hands each large tensor back to the kernel, which must zero the next one's pages."""
    if platform.libc_ver()[0] == "glibc" and "MALLOC_TRIM_THRESHOLD_" not in os.environ:
        trim_threshold, mmap_threshold = -1, -3
        for setting in (trim_threshold, mmap_threshold):
            ctypes.CDLL(None).mallopt(setting, 2**30)


def start_cpu_ranks(cfg: Any) -> None:
    """Lets ``--launcher pytorch`` run without GPUs, where mmengine would select a CUDA device."""
    if cfg.launcher == "pytorch" and torch.cuda.is_available():
        check_device(f"cuda:{os.environ['LOCAL_RANK']}")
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


def autocast_dtype(device: torch.device) -> torch.dtype | None:
    """The half type in force on ``device``. torch 2.4 merged the calls of each device into one."""
    if hasattr(torch, "get_autocast_dtype"):
        on = torch.is_autocast_enabled(device.type)
        return torch.get_autocast_dtype(device.type) if on else None
    if device.type == "cpu":
        return torch.get_autocast_cpu_dtype() if torch.is_autocast_cpu_enabled() else None
    return torch.get_autocast_gpu_dtype() if torch.is_autocast_enabled() else None


def start_graph_step() -> None:
    """Tells CUDA graphs that the last step's outputs are done with. torch 2.1 has to guess."""
    getattr(torch.compiler, "cudagraph_mark_step_begin", bool)()
