"""What is written for an image."""

import cv2
import numpy as np

from ..io.atomic import write_atomically
from ..io.png import write_png
from .jobs import PredictionJob
from .prediction import Prediction

#: Each kind of picture, in OpenCV's order of channels.
_PICTURES = {
    "map": lambda result: result.levels,
    "masks": lambda result: result.mask * np.uint8(255),
    "overlays": lambda result: cv2.cvtColor(result.overlay(), cv2.COLOR_RGB2BGR),
    "cutouts": lambda result: cv2.cvtColor(result.cutout(), cv2.COLOR_RGBA2BGRA),
}


def write_outputs(job: PredictionJob, result: Prediction) -> None:
    """Writes each of the job's files."""
    for kind, path in job.outputs.items():
        if kind == "json":
            write_atomically(path, f"{result.to_json(job.file.name)}\n".encode())
        else:
            profile = result.profile if kind in ("overlays", "cutouts") else None
            write_png(path, _PICTURES[kind](result), signed=True, profile=profile)
