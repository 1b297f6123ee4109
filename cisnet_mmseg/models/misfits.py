"""How saved weights differ from what a model needs."""

from collections.abc import Mapping

from torch import Tensor


def misfits(needed: Mapping[str, Tensor], saved: Mapping[str, Tensor]) -> list[str]:
    """One line for each needed tensor that is missing or has another shape."""
    faults = []
    for key, tensor in needed.items():
        if key not in saved:
            faults.append(f"{key} is missing")
        elif saved[key].shape != tensor.shape:
            faults.append(f"{key} is {tuple(saved[key].shape)}, not {tuple(tensor.shape)}")
    return faults
