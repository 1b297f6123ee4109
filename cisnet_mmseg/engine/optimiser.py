"""Fused optimisers wherever torch has them."""

from typing import Any

from mmengine.optim import DefaultOptimWrapperConstructor
from mmseg.registry import OPTIM_WRAPPER_CONSTRUCTORS
from torch import nn

from ..devices import has_fused_optimisers


@OPTIM_WRAPPER_CONSTRUCTORS.register_module()
class FusedOptimWrapperConstructor(DefaultOptimWrapperConstructor):
    """The default constructor, with ``fused=True`` for Adam and AdamW where the device allows.

    It is no wrapper class because MMSegmentation's ``--amp`` insists on ``OptimWrapper``.
    """

    def __call__(self, model: nn.Module) -> Any:
        settings = self.optimizer_cfg
        if (
            settings["type"] in ("Adam", "AdamW")
            and not settings.get("foreach")
            and has_fused_optimisers(next(model.parameters()).device)
        ):
            settings.setdefault("fused", True)
        return super().__call__(model)
