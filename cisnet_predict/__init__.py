"""Prediction and export. torch is imported only where a job needs it."""

from .prediction import Prediction
from .predictor import Predictor

__all__ = ["Prediction", "Predictor"]
