"""Hooks and the optimiser's constructor."""

import mmseg  # noqa: F401 (first: see registration.py)

from .checkpoint_hook import PlainCheckpointHook
from .epoch_seed import EpochSeedHook
from .feature_cache import FeatureCacheHook
from .finite_step import FiniteStepHook
from .logger import MainRankLoggerHook
from .optimiser import FusedOptimWrapperConstructor
from .tuning_hook import TuneProcessHook
from .visualization import CODVisualizationHook, CODVisualizer
from .weights_hook import WeightsHook

__all__ = [
    "CODVisualizationHook",
    "CODVisualizer",
    "EpochSeedHook",
    "FeatureCacheHook",
    "FiniteStepHook",
    "FusedOptimWrapperConstructor",
    "MainRankLoggerHook",
    "PlainCheckpointHook",
    "TuneProcessHook",
    "WeightsHook",
]
