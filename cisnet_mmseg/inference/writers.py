"""What is written for an image."""

import json

import cv2
import numpy as np

from ..io.atomic import write_atomically
from ..io.levels import to_levels
from ..io.png import write_png
from ..reports.sheet import highlight
from .jobs import Job
from .prediction import Prediction


def write_outputs(job: Job, rgb: np.ndarray, prediction: Prediction) -> None:
    """Writes each of the job's files."""
    levels = to_levels(prediction.probability)
    for kind, path in job.outputs.items():
        if kind == "json":
            height, width = levels.shape
            record = dict(image=job.file.name, width=width, height=height)
            text = json.dumps(record | dict(objects=prediction.objects))
            write_atomically(path, f"{text}\n".encode())
            continue
        if kind == "map":
            pixels = levels
        elif kind == "masks":
            pixels = prediction.mask * np.uint8(255)
        elif kind == "overlays":
            pixels = cv2.cvtColor(highlight(rgb, prediction.mask), cv2.COLOR_RGB2BGR)
        else:
            bgra = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGRA)
            bgra[..., 3] = levels
            # The background is erased, and not only hidden.
            pixels = cv2.copyTo(bgra, prediction.mask.view(np.uint8))
        write_png(path, pixels, signed=True)
