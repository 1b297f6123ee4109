"""Camouflaged object detection for MMSegmentation. Importing this registers every component."""

from cisnet_core.startup import importing
from cisnet_predict import Prediction, Predictor

with importing():
    from . import compat

    compat.check_one_stack()
    compat.import_mmseg_quietly()

    from . import checkpoints, datasets, engine, evaluation, models

__all__ = ["Prediction", "Predictor", "checkpoints", "datasets", "engine", "evaluation", "models"]
