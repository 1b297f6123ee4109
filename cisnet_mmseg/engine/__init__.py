"""Hooks and the optimiser's constructor."""

from .checkpoints import PlainCheckpointHook
from .feature_cache import FeatureCacheHook
from .guards import EpochSeedHook, FiniteStepHook
from .logger import MainRankLoggerHook
from .optimiser import FusedOptimWrapperConstructor
from .visualization import CODVisualizationHook, CODVisualizer
from .weights import WeightsHook

__all__ = [
    "CODVisualizationHook",
    "CODVisualizer",
    "EpochSeedHook",
    "FeatureCacheHook",
    "FiniteStepHook",
    "FusedOptimWrapperConstructor",
    "MainRankLoggerHook",
    "PlainCheckpointHook",
    "WeightsHook",
]
