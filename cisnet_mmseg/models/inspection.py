"""What CISNet's head computes on the way: the paper's Figures 6 to 8."""

from collections.abc import Callable
from typing import Any

import numpy as np
from torch import Tensor, nn

from ..errors import InputError
from .decode_heads import CISNetHead

#: Titled rows of captioned (H, W) maps.
Rows = list[tuple[str, list[tuple[str, np.ndarray]]]]


def activity(feature: Tensor) -> np.ndarray:
    """The first image's mean magnitude over the channels."""
    return feature[0].float().abs().mean(dim=0).cpu().numpy()


def trace_head(head: nn.Module, run: Callable[[], object]) -> Rows:
    """Calls ``run``, which passes one image through ``head``, and returns what it saw there."""
    if not isinstance(head, CISNetHead):
        raise InputError(f"Only a CISNetHead can be drawn, and this is a {type(head).__name__}.")
    seen: dict[nn.Module, Any] = {}

    def keep(module: Any, inputs: tuple, output: Tensor) -> None:
        # Inside the hook, the terms are computed in the precision that the model runs in.
        terms = list(module.differences(*inputs)) if hasattr(module, "differences") else []
        seen[module] = [activity(x) for x in (*terms, output)]

    units: dict[str, Any] = dict(head.cis.units.items())
    hooks = [
        m.register_forward_hook(keep) for m in (*units.values(), *head.cis.merge, *head.refine)
    ]
    try:
        run()
    finally:
        for hook in hooks:
            hook.remove()

    rows: Rows = []
    for (high, low), unit in ((tuple(name), unit) for name, unit in units.items()):
        kernels = ["{}x{} difference".format(*branch.kernel_size) for branch in unit.branches]
        captions = ["Plain difference", *kernels, "Output"]
        rows.append((f"MSCSub F{high}-{low}", list(zip(captions, seen[unit], strict=True))))
    rows.append(("Level sums", [(f"L{i}", seen[m][0]) for i, m in enumerate(head.cis.merge, 1)]))
    outputs = [(f"Level {i}", seen[m][0]) for i, m in enumerate(head.refine, 1)]
    return [*rows, ("EGA outputs", outputs[::-1])]
