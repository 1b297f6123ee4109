"""Labels as a folder of LabelMe files."""

import base64
from collections.abc import Collection
from pathlib import Path
from typing import Any

from ..naming import Files, by_image_name
from ..pairs import Source
from .outlines import Shape
from .polygons import Annotation, PolygonSource, as_points, claimed_shape, read_json

MOST_BYTES = 250 * 10**6  # a file may hold its image too
#: The points that each type of shape needs.
_LEAST = dict(polygon=3, rectangle=2, circle=2, line=2, linestrip=2, point=1, mask=2)


class LabelMeFolder(PolygonSource):
    """``NAME.json`` for each ``NAME.jpg``. Its keys are those files' paths."""

    format = "LabelMe"

    def __init__(self, files: Files, source: Source) -> None:
        super().__init__(source)
        self.files = files

    def by_name(self, images: Collection[str]) -> Files:
        return by_image_name(self.files, images)

    def parse(self, key: str) -> Annotation:
        content = read_json(Path(key), MOST_BYTES)
        shapes = [(str(shape["label"]), _shape(shape)) for shape in content["shapes"]]
        size = claimed_shape(content.get("imageHeight"), content.get("imageWidth"))
        return Annotation(key, size, shapes)


def _shape(shape: Any) -> Shape:
    kind = shape.get("shape_type") or "polygon"
    if kind not in _LEAST:
        raise ValueError(f"it has a shape of type {kind!r}, which is none of {', '.join(_LEAST)}")
    pixels = base64.b64decode(shape["mask"]) if kind == "mask" else b""
    return Shape(kind, as_points(shape["points"], _LEAST[kind]), pixels)
