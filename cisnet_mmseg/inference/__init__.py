"""Prediction. torch is imported only where a model needs it."""
