"""Hooks and the optimiser's constructor."""

import mmseg  # noqa: F401 (first: see registration.py)

from .checkpoint_hook import PlainCheckpointHook
from .device_hook import DeviceHook
from .epoch_seed import EpochSeedHook
from .feature_cache import FeatureCacheHook
from .fine_tune import FineTuneHook
from .finite_step import FiniteStepHook
from .logger import MainRankLoggerHook
from .optimiser import FusedOptimWrapperConstructor
from .resume import ResumeHook
from .tuning_hook import TuneProcessHook
from .visualization import CODVisualizationHook, CODVisualizer
from .weights_hook import WeightsHook
from .work_folder import WorkFolderHook

__all__ = [
    "CODVisualizationHook",
    "CODVisualizer",
    "DeviceHook",
    "EpochSeedHook",
    "FeatureCacheHook",
    "FineTuneHook",
    "FiniteStepHook",
    "FusedOptimWrapperConstructor",
    "MainRankLoggerHook",
    "PlainCheckpointHook",
    "ResumeHook",
    "TuneProcessHook",
    "WeightsHook",
    "WorkFolderHook",
]
