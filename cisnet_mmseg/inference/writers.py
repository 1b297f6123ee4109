"""What is written for an image."""

from pathlib import Path

import cv2
import numpy as np

from ..io.outputs import OutputFolder
from ..io.png import encode_png
from .jobs import PredictionJob
from .prediction import Prediction, strips


def write_outputs(job: PredictionJob, result: Prediction, out: OutputFolder) -> None:
    """Writes each of the job's files. To save memory, it uses up the result's probability."""
    if "json" in job.outputs:
        out.write(job.outputs["json"], f"{result.to_json(job.file.name)}\n".encode())
    _ = result.mask, result.levels  # all that the pictures need of it
    del result.probability
    for kind, path in job.outputs.items():
        if kind != "json":
            _write_picture(kind, result, path, out)


def _write_picture(kind: str, result: Prediction, path: Path, out: OutputFolder) -> None:
    if kind in ("map", "masks"):
        pixels, profile = result.levels if kind == "map" else result.mask * np.uint8(255), None
    else:
        pixels, profile = (
            result.overlay() if kind == "overlays" else result.cutout(),
            result.profile,
        )
        order = cv2.COLOR_RGB2BGR if kind == "overlays" else cv2.COLOR_RGBA2BGRA
        for rows in strips(pixels):  # in place, OpenCV would copy the whole first
            pixels[rows] = cv2.cvtColor(pixels[rows], order)
    out.write(path, *encode_png(pixels, signed=True, profile=profile))
