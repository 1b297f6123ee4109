"""What a device can do, across torch versions."""

import torch

from .errors import InputError


def has_native_bfloat16(device: torch.device) -> bool:
    """torch's public checks say yes to emulation too, which is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= (9 if torch.version.hip else 8)
    # torch 2.1 cannot tell, so it gets float32.
    return device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()


def has_fused_optimisers(device: torch.device) -> bool:
    """On a CPU they came with torch 2.4, and raise before that."""
    return device.type == "cuda" or (device.type == "cpu" and torch.__version__ >= "2.4")


def choose_device(name: str | torch.device | None) -> torch.device:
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
