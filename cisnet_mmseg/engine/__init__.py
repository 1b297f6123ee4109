"""Hooks and the optimiser's constructor."""

from .checkpoints import PlainCheckpointHook
from .optimiser import FusedOptimWrapperConstructor
from .visualization import CODVisualizationHook
from .weights import WeightsHook

__all__ = [
    "CODVisualizationHook",
    "FusedOptimWrapperConstructor",
    "PlainCheckpointHook",
    "WeightsHook",
]
