"""Camouflaged object detection for MMSegmentation. Importing this registers every component."""

from . import compat

compat.import_mmseg_quietly()

from . import datasets, engine, evaluation, models  # noqa: E402

__all__ = ["datasets", "engine", "evaluation", "models"]
