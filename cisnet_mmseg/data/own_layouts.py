"""The sets that a user describes in a data root's ``layouts.yaml``."""

from pathlib import Path

import yaml

from ..errors import InputError
from .layouts import COUNTS
from .pairs import LabelOptions, Source

FILE = "layouts.yaml"
_EXAMPLE = """Write it like this, with paths from the file's folder:
  Moths:
    train: {images: moths/train/photos, masks: moths/train/labels}
    test: {images: moths/test/photos, masks: moths/test.json}"""


def own_layouts(root: Path, options: LabelOptions) -> dict[str, dict[str, Source]]:
    """Gives where each split of each set lies."""
    if not (path := root / FILE).is_file():
        return {}
    try:
        # The base loader leaves every value as text, so a set may be called 2024 or No.
        sets = yaml.load(path.read_bytes(), yaml.BaseLoader) or {}
    except yaml.YAMLError as error:
        raise InputError(f"Cannot read {path}: {error}\n{_EXAMPLE}") from error

    def fault(cause: str) -> InputError:
        return InputError(f"In {path}, {cause}. {_EXAMPLE}")

    if not isinstance(sets, dict):
        raise fault("there are no names of sets")
    found: dict[str, dict[str, Source]] = {}
    for name, splits in sets.items():
        if name in COUNTS or name.startswith(".") or not name or {*name} & {*"/\\:"}:
            raise fault(f"{name!r} is a known set's name, or no name for a folder")
        if not (isinstance(splits, dict) and splits and splits.keys() <= {"train", "val", "test"}):
            raise fault(f"{name} needs any of train, val and test below it, and nothing else")
        for split, paths in splits.items():
            is_whole = isinstance(paths, dict) and paths.keys() == {"images", "masks"}
            if not (is_whole and all(x and isinstance(x, str) for x in paths.values())):
                raise fault(f"{name}'s {split} needs images and masks, and nothing else")
            images, masks = (root / Path(paths[key]).expanduser() for key in ("images", "masks"))
            found.setdefault(name, {})[split] = Source(images, masks, FILE, options=options)
    return found
