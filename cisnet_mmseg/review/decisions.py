"""A user's decisions, each a mask on disk."""

import json
import os
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np

from ..data.labels.reviewed import ABOUT, KEY, MARKER, identity, notes_in
from ..errors import InputError, storage_faults
from ..inference.prediction import Prediction
from ..io.atomic import write_atomically
from ..io.images import read_map
from ..io.png import encode_png
from ..io.signed import encode_jpeg, is_signed
from ..jobs.layout import is_video
from ..jobs.plan import Input
from ..jobs.summaries import frame_stem


class Decision(NamedTuple):
    """What the gallery knows of one."""

    kind: str  #: accepted, corrected or nothing
    box: list[float] | None  #: the largest object's x, y, width and height, as shares of the sides
    frame: int | None  #: in a video, the number of the frame that it is about


def inside(path: Path, folder: Path) -> Path:
    """Gives ``path``, unless a link leads from it out of ``folder``."""
    if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder)):
        raise InputError(f"{path} is a link to a place outside {folder}. Put a copy there instead.")
    return path


def relative_box(objects: list, width: int, height: int) -> list[float] | None:
    """The first object's box, as shares of the image's sides."""
    return (
        (np.divide(objects[0]["box"], [width, height] * 2)).round(3).tolist() if objects else None
    )


class Decisions:
    """The folder of masks. A photo's is ``<stem>.png``, and a video's is that of one frame."""

    def __init__(self, folder: Path, out: Path) -> None:
        self.folder, self._out = folder, out

    def path(self, item: Input, frame: int | None) -> Path:
        stem = PurePosixPath(item.name).with_suffix("")
        name = stem if frame is None else frame_stem(item.name, frame)
        return inside(self.folder / f"{name}.png", self._out)

    def find(self, item: Input) -> Decision | None:
        """Reads an input's decision, or raises if the one under its name is of another photo."""
        frame = None
        if is_video(item.name):
            masks = self.path(item, 0).parent.glob("*.png")
            frame = min((int(x.stem) for x in masks if x.stem.isdecimal()), default=0)
        if not (path := self.path(item, frame)).exists():
            return None
        notes = notes_in(path)
        if notes.get("photo") not in (None, _identity(item)):
            raise InputError(
                f"{path} was saved for an earlier file of this name. Move that mask away, or "
                "review these photos with another --out."
            )
        with suppress(KeyError):
            if is_signed(path):
                return Decision(notes["kind"], notes["box"], frame)
        return _decision("corrected", Prediction(self.read(item, frame)), frame)  # edited elsewhere

    def read(self, item: Input, frame: int | None) -> np.ndarray:
        """Gives a saved mask as (H, W) float32 zeros and ones."""
        return (read_map(self.path(item, frame)) > 128).astype(np.float32)

    def encode(self, item: Input, kind: str, result: Prediction) -> bytes:
        """Gives the contents of a decision's file."""
        kind, box, _ = _decision(kind, result, None)
        notes = json.dumps(dict(photo=_identity(item), kind=kind, box=box))
        return b"".join(encode_png(result.mask * np.uint8(255), True, None, **{KEY: notes}))

    def store(
        self, item: Input, frame: int | None, content: bytes | None, rgb: np.ndarray | None
    ) -> None:
        """Writes a mask to last through a power cut, or deletes it. A frame needs its pixels."""
        path = self.path(item, frame)
        pictures = [] if frame is None else [path.with_suffix(".jpg")]
        if content is None:
            with storage_faults(path):
                for file in (path, *pictures):
                    file.unlink(missing_ok=True)
            return
        if not (marker := self.folder / MARKER).exists():
            write_atomically(marker, ABOUT.encode(), durable=True)
        if pictures and rgb is not None and not pictures[0].exists():
            write_atomically(pictures[0], b"".join(encode_jpeg(rgb, 95)), durable=True)
        write_atomically(path, content, durable=True)


def _decision(kind: str, result: Prediction, frame: int | None) -> Decision:
    box = relative_box(result.objects, *result.mask.shape[::-1])
    return Decision(kind if box else "nothing", box, frame)


def _identity(item: Input) -> str:
    return str(item.file.stat().st_size) if is_video(item.name) else identity(item.file)
