"""Camouflaged object detection for MMSegmentation. Importing this registers every component."""

from cisnet_predict import Prediction, Predictor

from . import compat

compat.check_one_stack()
compat.import_mmseg_quietly()

from . import checkpoints, datasets, engine, evaluation, models  # noqa: E402

__all__ = ["Prediction", "Predictor", "checkpoints", "datasets", "engine", "evaluation", "models"]
