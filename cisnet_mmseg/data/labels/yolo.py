"""Labels as a folder of YOLO segmentation files."""

import re
from collections.abc import Collection
from pathlib import Path

import numpy as np

from ..naming import Files, by_image_name
from ..pairs import Source
from .outlines import Shape
from .polygons import BOX, Annotation, PolygonSource, as_points, parsing, read_within

MOST_BYTES = 10 * 10**6
OVERHANG = 0.1  # how far past the image's edge an export may put a point


class YoloFolder(PolygonSource):
    """``NAME.txt`` for each image that has objects. Its keys are those files' paths."""

    format = "YOLO"

    def __init__(self, files: Files, source: Source) -> None:
        super().__init__(source)
        self.files = files
        self.names = _class_names(source.masks)

    def by_name(self, images: Collection[str]) -> Files:
        files = {}
        for name, paths in self.files.items():
            beside = re.sub(r"(^|/)labels/", r"\1images/", name)
            files[beside if beside in images and name not in images else name] = paths
        named = by_image_name(files, images)
        # A label file under a wrong name would otherwise leave its image empty.
        if strays := [paths[0] for name, paths in named.items() if images and name not in images]:
            self.advice = f"they count as empty once {strays[0]} and any others like it have images"
        self.unlisted = "error" if strays else "empty"
        return named

    def parse(self, key: str) -> Annotation:
        lines = read_within(Path(key), MOST_BYTES).decode("utf-8-sig").splitlines()
        shapes = []
        for number, line in enumerate(lines, 1):
            if words := line.split():
                try:
                    shapes.append(_shape(words))
                except ValueError as error:
                    raise ValueError(f"in line {number}, {error}") from None
        return Annotation(key, None, shapes)


def _shape(words: list[str]) -> tuple[str, Shape]:
    label, *numbers = map(float, words)
    if not label.is_integer() or label < 0:
        raise ValueError("the first number is no class")
    if len(numbers) in (4, 5):  # a predicted box has its confidence too
        return str(int(label)), BOX
    points = as_points(numbers, 3)
    if np.abs(np.frombuffer(points) - 0.5).max() > 0.5 + OVERHANG:
        raise ValueError("the points are not x, y from 0 to 1")
    return str(int(label)), Shape("yolo", points)


def _class_names(folder: Path) -> dict[str, str]:
    """The names in the nearest ``classes.txt`` or ``data.yaml``, up to two folders above."""
    import yaml

    for place in [folder.absolute(), *folder.absolute().parents][:3]:
        for file in (place / name for name in ("classes.txt", "data.yaml", "dataset.yaml")):
            if not file.is_file():
                continue
            with parsing(file, "a list of classes"):
                text = read_within(file, 10**6).decode("utf-8-sig")
                try:
                    is_list = file.suffix == ".txt"
                    # BaseLoader gives only strings, so that a class called "no" stays one.
                    names = (
                        text.splitlines()
                        if is_list
                        else yaml.load(text, yaml.BaseLoader).get("names", [])
                    )
                except yaml.YAMLError as error:
                    raise ValueError(error) from None
                pairs = names.items() if isinstance(names, dict) else enumerate(names)
                return {str(number): name.strip() for number, name in pairs}
    return {}
