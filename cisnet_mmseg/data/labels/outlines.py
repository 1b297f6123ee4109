"""One image's polygons and other shapes, and the labels that they cover."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from ...errors import InputError
from ...io.mask_values import IGNORE
from ...io.pictures import opened
from .runs import coco_union

MOST_SHAPES, MOST_POINTS = 10_000, 200_000  # in one image
LONGEST_OUTLINES = 5_000_000  # pixels, in one image
LINE_WIDTH, POINT_RADIUS = 10, 5  # as LabelMe exports them


class Shape(NamedTuple):
    """A polygon or another outline."""

    #: "coco", "yolo" or "runs", which pycocotools draws, or one of LabelMe's shape types
    kind: str
    points: bytes = b""  #: x and y as float64, in pixels; for "yolo", from 0 to 1
    pixels: bytes | tuple[int, ...] = b""  #: COCO's run lengths, or the PNG of a LabelMe "mask"
    value: int = 1  #: the label that it paints


@dataclass(frozen=True)
class Outlines:
    """Shapes on an image of ``shape``, (height, width). With none, the image is empty."""

    shape: tuple[int, int] | None  #: None for YOLO's, until an image or a map gives the size
    shapes: tuple[Shape, ...] = ()

    def check(self) -> None:
        """Raises ``ValueError`` for shapes that are out of bounds or too costly to draw."""
        points = sum(len(shape.points) for shape in self.shapes) // 16
        if len(self.shapes) > MOST_SHAPES or points > MOST_POINTS:
            raise ValueError(
                f"an image is past the limit of {MOST_SHAPES:,} shapes and {MOST_POINTS:,} points"
            )
        if self.shape is None or not points:
            return
        outlines = [self._points(shape) for shape in self.shapes]
        xy, size = np.concatenate(outlines), np.array(self.shape[::-1])
        if not ((xy >= -size) & (xy <= 2 * size)).all():
            raise ValueError(f"a point lies far outside its image of {size[0]} x {size[1]}")
        steps = np.abs(np.diff(xy, axis=0, append=xy[-1:])).max(axis=1)
        steps[np.cumsum([len(outline) for outline in outlines]) - 1] = 0  # from shape to shape
        if steps.sum() > LONGEST_OUTLINES:
            raise ValueError(
                f"an image's outlines are past the limit of {LONGEST_OUTLINES:,} pixels in length"
            )

    def read(self, file: str) -> np.ndarray:
        """Draws (H, W) uint8 labels. ``file`` is where the shapes came from, for messages."""
        assert self.shape is not None
        try:
            self.check()
            if all(shape.kind not in ("coco", "yolo", "runs") for shape in self.shapes):
                return self._draw_as_labelme(self.shape)
            labels = np.zeros(self.shape, np.uint8)
            for value in (1, IGNORE):
                if chosen := [shape for shape in self.shapes if shape.value == value]:
                    polygons = [self._points(s).ravel() for s in chosen if s.kind != "runs"]
                    runs = [s.pixels for s in chosen if s.kind == "runs"]
                    labels[coco_union(polygons, runs, self.shape)] = value
            return labels
        except ValueError as error:
            raise InputError(
                f"Cannot draw the labels in {file}: {error}. Mend the file."
            ) from error

    def _points(self, shape: Shape) -> np.ndarray:
        xy = np.frombuffer(shape.points).reshape(-1, 2)
        return xy * self.shape[::-1] if shape.kind == "yolo" and self.shape else xy

    def _draw_as_labelme(self, size: tuple[int, int]) -> np.ndarray:
        """Pillow's shapes in the file's order, which is how LabelMe exports them."""
        canvas = Image.new("L", size[::-1])
        draw = ImageDraw.Draw(canvas)
        for shape in self.shapes:
            xy, value = self._points(shape), shape.value
            flat: Any = xy.ravel().tolist()
            if shape.kind == "polygon":
                draw.polygon(flat, fill=value, outline=value)
            elif shape.kind == "rectangle":
                draw.rectangle([*xy.min(axis=0), *xy.max(axis=0)], fill=value)
            elif shape.kind in ("line", "linestrip"):
                draw.line(flat, fill=value, width=LINE_WIDTH)
            elif shape.kind == "mask":
                with opened(bytes(shape.pixels)) as patch:
                    if patch.width > 3 * size[1] or patch.height > 3 * size[0]:
                        raise ValueError("a mask shape is far larger than its image")
                    inside = Image.fromarray(np.asarray(patch.convert("L")) > 0)
                canvas.paste(value, (int(xy[0, 0]), int(xy[0, 1])), inside)
            else:
                radius = np.linalg.norm(xy[1] - xy[0]) if shape.kind == "circle" else POINT_RADIUS
                draw.ellipse([*(xy[0] - radius), *(xy[0] + radius)], fill=value)
        return np.array(canvas)
