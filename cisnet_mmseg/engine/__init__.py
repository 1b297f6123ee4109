"""Hooks and the optimiser's constructor."""

from .checkpoints import PlainCheckpointHook
from .optimiser import FusedOptimWrapperConstructor
from .visualization import CODVisualizationHook, CODVisualizer
from .weights import WeightsHook

__all__ = [
    "CODVisualizationHook",
    "CODVisualizer",
    "FusedOptimWrapperConstructor",
    "PlainCheckpointHook",
    "WeightsHook",
]
