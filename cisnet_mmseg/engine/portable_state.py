"""Makes a run's saved state plain, and fits it to the torch that resumes it."""

from typing import Any

import numpy as np
import torch
from mmengine.runner import Runner


def make_plain(checkpoint: dict) -> None:
    """Leaves only tensors and plain values in it, so that it loads with ``weights_only=True``."""
    # The log's buffers are pickled objects, and the log files have their values.
    hub = checkpoint["message_hub"]
    hub["log_scalars"] = {}
    hub["resumed_keys"] = dict.fromkeys(hub["runtime_info"], True)
    for key in checkpoint.keys() - {"state_dict"}:
        checkpoint[key] = _plain(checkpoint[key])


def keep_local_settings(runner: Runner, checkpoint: dict) -> None:
    """Replaces the saved optimiser's settings that belong to a machine's torch, not to the run.

    torch 2.1 cannot fuse on a CPU, and later ones take an AdamW without the second key for Adam.
    """
    local = ("fused", "decoupled_weight_decay")
    for optimizer in _optimizers(runner):
        for group in checkpoint.get("optimizer", {}).get("param_groups", []):
            group.update({k: v for k, v in optimizer.defaults.items() if k in local})


def align_moments(runner: Runner) -> None:
    """A fused step reads a parameter and its moments in memory order, so they must agree."""
    for optimizer in _optimizers(runner):
        for parameter, state in optimizer.state.items():
            for key, value in state.items():
                if torch.is_tensor(value) and value.ndim == 4:
                    state[key] = torch.empty_like(parameter).copy_(value)


def _optimizers(runner: Runner) -> list[torch.optim.Optimizer]:
    """The run's optimiser; none in a test run, where it is still a config."""
    optimizer = getattr(runner.optim_wrapper, "optimizer", None)
    return [optimizer] if isinstance(optimizer, torch.optim.Optimizer) else []


def _plain(value: Any) -> Any:
    if isinstance(value, dict):  # a scheduler's state may hold its own methods
        return {_plain(k): _plain(v) for k, v in value.items() if not callable(v)}
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(_plain, value))
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return value
