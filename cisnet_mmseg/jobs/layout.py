"""Which files an input becomes."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ..io.outputs import OutputFolder
from ..io.video import VIDEO_SUFFIXES
from .records import Record
from .summaries import frame_stem
from .writers import LABEL_FORMATS, VIDEO_ENDING, WRITERS


def is_video(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in VIDEO_SUFFIXES


@dataclass(frozen=True)
class OutputLayout:
    """A folder of outputs, and what was asked for in it.

    Attributes:
        asked: Keys of ``WRITERS``, beside the table and the maps.
        skip_empty: A photo or frame with no object gets no file, but for its labels.
        maps: Each photo gets a probability map.
    """

    out: OutputFolder
    asked: frozenset[str] = frozenset()
    skip_empty: bool = False
    maps: bool = True

    def kinds(self, name: str) -> list[str]:
        """Lists what must be made from the result of the input of that name."""
        extra = {"frames"} if self.asked & LABEL_FORMATS else set()
        wanted = self.asked | (extra if is_video(name) else {"map"} if self.maps else set())
        return [kind for kind in WRITERS if kind in wanted and kind != "megadetector"]

    def files(self, name: str, number: int | None = None, empty: bool = False) -> dict[str, Path]:
        """Gives the files of a photo, or of a video's frame of that ``number``, by kind."""
        stem = PurePosixPath(name).with_suffix("") if number is None else frame_stem(name, number)
        return {
            kind: self.out.root / WRITERS[kind].each.format(stem)
            for kind in self.kinds(name)
            if WRITERS[kind].each
            and not (empty and self.skip_empty and kind not in {*LABEL_FORMATS, "frames"})
        }

    def overlay_video(self, name: str) -> Path:
        return self.out.root / f"{PurePosixPath(name).with_suffix('')}{VIDEO_ENDING}"

    def planned(self, name: str) -> list[Path]:
        """Lists the files that an input may get. Of a video's frames, it has only the first."""
        if is_video(name):
            return [self.overlay_video(name), *self.files(name, 0).values()]
        return list(self.files(name).values())

    def of_record(self, record: Record) -> Iterator[Path]:
        """Yields the files that belong to a result."""
        if record.is_video:
            yield self.overlay_video(record.name)
        for frame in record.frames:
            yield from self.files(record.name, frame.get("number"), not frame["objects"]).values()

    def summaries(self) -> dict[str, Path]:
        """Gives the files of the whole job, by kind."""
        kinds = (kind for kind in WRITERS if kind in {"table", *self.asked} and WRITERS[kind].whole)
        return {kind: self.out.root / WRITERS[kind].whole for kind in kinds}
