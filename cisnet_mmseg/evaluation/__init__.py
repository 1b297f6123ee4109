"""The metric for mmengine's loops."""

import mmseg  # noqa: F401 (first: see registration.py)

from .metric import CODMetric

__all__ = ["CODMetric"]
