"""Labels as one COCO file, with polygons or run-length masks."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from ...errors import InputError
from ..naming import Files, bare, by_path_end
from ..pairs import Source
from .outlines import Shape
from .polygons import BOX, Annotation, PolygonSource, as_points, claimed_shape, parsing, read_json


class CocoFile(PolygonSource):
    """Its keys are the images' ``file_name``. A listed image with no annotation is empty."""

    format = "COCO"
    unlisted = "left out"

    def __init__(self, path: Path, source: Source) -> None:
        super().__init__(source)
        self.path = path
        content = read_json(path)
        if not isinstance(content, dict):
            raise InputError(f"{path} lists no images. Give the COCO file of the whole data set.")
        if "shapes" in content:
            raise InputError(f"{path} is one image's LabelMe file. Give its folder.")
        self._files: Files = {}
        self._images: dict[str, tuple[Any, list[Any]]] = {}
        with parsing(path, self.format):
            self.names = {str(c["id"]): str(c["name"]) for c in content.get("categories") or []}
            by_id: dict[str, list[Any]] = {}
            for image in content["images"]:
                key, number = image["file_name"], str(image["id"])
                if number in by_id or not isinstance(key, str):
                    raise ValueError(f"image {number} is listed twice, or has no file name")
                self._images[key] = image, by_id.setdefault(number, [])
                self._files.setdefault(bare(key), []).append(key)
            for annotation in content["annotations"]:
                if (number := str(annotation["image_id"])) not in by_id:
                    raise ValueError(f"an annotation is for image {number}, which is not listed")
                by_id[number].append(annotation)

    def by_name(self, images: Collection[str]) -> Files:
        if self.source.images:
            return by_path_end(self._files, images, self.source.images)
        # With no images to go by, the folders that all names share say nothing.
        files = self._files
        while len({name.partition("/")[:2] for name in files}) == 1 and "/" in min(files):
            files = {name.partition("/")[2]: keys for name, keys in files.items()}
        return files

    def describe(self, key: str) -> str:
        return f"{key!r} in {self.path}"

    def parse(self, key: str) -> Annotation:
        image, annotations = self._images[key]
        shape = claimed_shape(image.get("height"), image.get("width"))
        shapes = [
            (str(annotation["category_id"]), part)
            for annotation in annotations
            for part in _shapes(annotation.get("segmentation"), shape)
        ]
        return Annotation(str(self.path), shape, shapes)


def _shapes(segmentation: Any, shape: tuple[int, int] | None) -> Iterator[Shape]:
    if isinstance(segmentation, dict):
        if shape and claimed_shape(*segmentation["size"]) != shape:
            raise ValueError("a run-length mask has another size than its image")
        counts = segmentation["counts"]
        runs = counts.encode() if isinstance(counts, str) else tuple(map(int, counts))
        yield Shape("runs", pixels=runs)
    elif not segmentation or not any(segmentation):
        yield BOX
    else:
        # Tracing a mask leaves slivers of one or two points, which cover nothing.
        outlines = [points for part in segmentation if len(points := as_points(part, 0)) >= 3 * 16]
        if not outlines and all(len(part) == 4 for part in segmentation):
            yield BOX  # pycocotools, too, takes four numbers for a box
        yield from (Shape("coco", points) for points in outlines)
