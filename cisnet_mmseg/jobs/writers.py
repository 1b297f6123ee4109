"""Every kind of output, as the rows of one table."""

import json
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from ..inference.prediction import Prediction, strips
from ..io.png import encode_png
from ..io.signed import encode_jpeg
from . import summaries
from .outlines import outline
from .records import CLASS_NAME

PREVIEW_SIDE = 1600

Parts = Sequence[bytes | memoryview]


class Shot(NamedTuple):
    """A photo or a frame, on its way into the file ``path``."""

    result: Prediction
    image: Path  #: the file of its pixels
    path: Path


class Writer(NamedTuple):
    """A kind of output: a file for each photo or frame, one for the whole job, or both."""

    about: str
    each: str = ""  #: the path of a photo's file, in which ``{}`` is its path less its suffix
    render: Callable[[Shot], Parts] | None = None
    whole: str = ""  #: the path of the job's file
    summarise: Callable[[summaries.Records], Iterable[str]] | None = None


def _png(pixels: np.ndarray, profile: bytes | None = None) -> Parts:
    if pixels.ndim == 3:
        order = cv2.COLOR_RGB2BGR if pixels.shape[2] == 3 else cv2.COLOR_RGBA2BGRA
        for rows in strips(pixels):  # in place, OpenCV would copy the whole first
            pixels[rows] = cv2.cvtColor(pixels[rows], order)
    return encode_png(pixels, signed=True, profile=profile)


#: The pictures of a result, each as the parts of a PNG file.
PNGS: dict[str, Callable[[Prediction], Parts]] = {
    "map": lambda x: _png(x.levels),
    "mask": lambda x: _png(x.mask * np.uint8(255)),
    "overlay": lambda x: _png(x.overlay(), x.profile),
    "cutout": lambda x: _png(x.cutout(), x.profile),
}


def _labelme(shot: Shot) -> Parts:
    mask = shot.result.mask
    shapes: list[dict] = [
        dict(label=CLASS_NAME, points=outline(mask, x["box"], along_edges=False).tolist())
        | dict(group_id=x.get("id"), shape_type="polygon", flags={}, score=x["confidence"])
        for x in shot.result.objects
    ]
    image = shot.image.resolve()
    if image.anchor == (folder := shot.path.parent.resolve()).anchor:  # Windows has several
        image = Path(os.path.relpath(image, folder))
    content = dict(version="5.0.1", flags={}, shapes=shapes, imagePath=image.as_posix())
    size = dict(imageData=None, imageHeight=mask.shape[0], imageWidth=mask.shape[1])
    return [json.dumps(content | size).encode()]


def _yolo(shot: Shot) -> Parts:
    mask = shot.result.mask
    polygons = (outline(mask, x["box"]) / mask.shape[::-1] for x in shot.result.objects)
    return [f"0 {' '.join(f'{n:.6f}' for n in points.flat)}\n".encode() for points in polygons]


WRITERS = {
    "table": Writer("a row for each input", whole="results.csv", summarise=summaries.table),
    "map": Writer("the probability", "{}.png", lambda x: PNGS["map"](x.result)),
    "masks": Writer("a binary mask", "{}.mask.png", lambda x: PNGS["mask"](x.result)),
    "overlays": Writer(
        "the image with the objects marked",
        "{}.overlay.png",
        lambda x: PNGS["overlay"](x.result),
    ),
    "previews": Writer(
        "the same, small enough for browsing",
        "{}.preview.jpg",
        lambda x: encode_jpeg(x.result.overlay(PREVIEW_SIDE), 85, x.result.profile),
    ),
    "cutouts": Writer(
        "the objects on a transparent ground",
        "{}.cutout.png",
        lambda x: PNGS["cutout"](x.result),
    ),
    "json": Writer(
        "the score, and each object's box, area and confidence",
        "{}.objects.json",
        lambda x: [f"{x.result.to_json(x.image.name)}\n".encode()],
    ),
    "frames": Writer(
        "a video's frame, for its labels", "{}.jpg", lambda x: encode_jpeg(x.result.pixels(), 95)
    ),
    "coco": Writer("for CVAT and pycocotools", whole="coco.json", summarise=summaries.coco),
    "labelme": Writer("for LabelMe", "labelme/{}.json", _labelme),
    "yolo": Writer(
        "for Ultralytics",
        "yolo/labels/{}.txt",
        _yolo,
        "yolo/classes.txt",
        lambda _: [f"{CLASS_NAME}\n"],
    ),
    "megadetector": Writer(
        "for Timelapse and AddaxAI", whole="megadetector.json", summarise=summaries.megadetector
    ),
}
#: The kinds that have a flag of their own, and those that ``--format`` takes.
FLAGS = ("masks", "overlays", "previews", "cutouts", "json")
FORMATS = ("coco", "labelme", "yolo", "megadetector")
#: The formats that describe an image file, which a video's frame must therefore become.
LABEL_FORMATS = frozenset({"coco", "labelme", "yolo"})
VIDEO_ENDING = ".overlay.mp4"
