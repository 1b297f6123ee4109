"""The metric for mmengine's loops."""

from .metric import CODMetric

__all__ = ["CODMetric"]
