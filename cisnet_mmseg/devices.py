"""Chooses the device, and says what it can do across torch versions."""

import logging
import os
import subprocess
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from .errors import InputError

_OTHER_BUILD = (
    "If the driver is older than 580, the GPU is as old as a V100, or torch was built for no GPU, "
    "install a build for CUDA 12:\n  pip install --force-reinstall torch torchvision "
    "--index-url https://download.pytorch.org/whl/cu126"
)

_log = logging.getLogger(__name__)


def has_native_bfloat16(device: torch.device) -> bool:
    """torch's public checks say yes to emulation too, which is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= (9 if torch.version.hip else 8)
    # torch 2.1 cannot tell, so it gets float32.
    return device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()


def has_fused_optimisers(device: torch.device) -> bool:
    """On a CPU they came with torch 2.4, and raise before that."""
    return device.type == "cuda" or (device.type == "cpu" and torch.__version__ >= "2.4")


def choose_device(name: str | torch.device | None, long_run: bool = False) -> torch.device:
    """The device of that name, if it works. By default a GPU if there is one, or else the CPU.

    A Mac gets the CPU, because batch norm's backward pass on its GPU is reported to be wrong in
    channels-last order. A GPU that is there but does not work is explained: as an error for a
    ``long_run``, and otherwise as a warning before the CPU is used.
    """
    if not name:
        fault = (
            _gpu_fault(own_gpu()) if torch.cuda.is_available() or _driver_lists_a_gpu() else None
        )
        if fault and long_run:
            raise InputError(f"{fault}\nOr run on the CPU, with --device cpu.")
        if fault:
            _log.warning("%s\nThe CPU is used in its place.", fault)
        return torch.device("cuda" if torch.cuda.is_available() and not fault else "cpu")
    try:
        device = torch.device(name)
    except (RuntimeError, TypeError):
        raise InputError(f"There is no device {name!r}. Use cpu, cuda or cuda:N.") from None
    if device.type not in ("cpu", "cuda"):
        raise InputError(f"The device {name!r} is not supported. Use cpu, cuda or cuda:N.")
    if device.type == "cuda" and (
        fault := _gpu_fault(own_gpu() if device.index is None else device.index)
    ):
        raise InputError(f"{device} was asked for. {fault}\nOr use the CPU, with --device cpu.")
    return device


def own_gpu() -> int:
    """The GPU of this rank, which must not take memory on another's just to try it."""
    rank = max(int(os.environ.get(name, 0)) for name in ("LOCAL_RANK", "SLURM_LOCALID"))
    return rank % max(torch.cuda.device_count(), 1)


def _gpu_fault(index: int) -> str | None:
    """Why torch cannot use a GPU. Counting them asks only the driver, so this runs a kernel."""
    start = f"torch {torch.__version__} cannot use GPU {index}"
    if not torch.cuda.is_available() and not _driver_lists_a_gpu():
        return f"{start}: nvidia-smi shows none, or CUDA_VISIBLE_DEVICES hides it."
    if torch.cuda.is_available() and index >= (count := torch.cuda.device_count()):
        return f"{start}: it sees only {count}, counted from 0."
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            torch.ones(1, device=f"cuda:{index}").add(1).item()
    except (RuntimeError, AssertionError) as error:
        cause = str(error).partition("\n")[0]
        return f"{start}: {cause}" + ("" if "memory" in cause else f"\n{_OTHER_BUILD}")
    return None


def _driver_lists_a_gpu() -> bool:
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1", "NoDevFiles"):
        return False
    try:
        listed = subprocess.run(["nvidia-smi", "-L"], capture_output=True, timeout=20)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return listed.stdout.startswith(b"GPU ")


def describe_setting(device: torch.device, precision: str) -> str:
    """Where and how a network runs, such as "the CPU in bfloat16"."""
    if precision == "auto":
        precision = "bfloat16" if has_native_bfloat16(device) else "float32"
    place = (
        f"{device} ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else "the CPU"
    )
    return f"{place} in {precision}"


@contextmanager
def without_tf32() -> Iterator[None]:
    """By default cuDNN rounds the inputs of float32 convolutions to 10 bits."""
    before, torch.backends.cudnn.allow_tf32 = torch.backends.cudnn.allow_tf32, False
    try:
        yield
    finally:
        torch.backends.cudnn.allow_tf32 = before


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
