"""What is remembered of each input."""

from dataclasses import dataclass, field
from typing import Any

CLASS_NAME = "animal"  #: what other tools' formats call an object
#: Sightings in a video that are no more than these seconds apart make one span.
SPAN_GAP = 0.5


@dataclass
class Record:
    """One input's result. It is plain data, and is stored as JSON.

    Attributes:
        name: The file's path inside ``folder``, the folder that was named.
        settings: A hash of the model and of all else that decides the result.
        stamp: The file's size and the time of its last change.
        kinds: The kinds of output that were made from this result.
        frames: For a photo one entry, and for a video one for each frame that was looked at, with
            its ``score`` and ``objects``, and in a video its ``number``, ``time`` and ``end``.
        facts: ``width``, ``height``, the masks' ``threshold`` and, where known, ``time``,
            ``latitude``, ``longitude`` and a video's ``frame_rate``.
        error: Why it failed. A damaged video has its good frames as well.
        blocked: Why the last run could not write its outputs.
    """

    name: str
    folder: str = ""
    settings: str = ""
    stamp: str = ""
    kinds: list[str] = field(default_factory=list)
    frames: list[dict[str, Any]] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
    error: str = ""
    blocked: str = ""

    @property
    def is_video(self) -> bool:
        return "frame_rate" in self.facts

    @property
    def best(self) -> dict[str, Any]:
        """The frame with the highest score, or nothing if the file failed."""
        return max(self.frames, key=lambda x: (bool(x["objects"]), x["score"]), default={})

    def spans(self) -> list[list[float]]:
        """The start and the end, in seconds, of each stretch of a video with something in it."""
        spans: list[list[float]] = []
        was_seen = False
        for frame in self.frames if self.is_video else ():
            if (
                frame["objects"]
                and spans
                and (was_seen or frame["time"] - spans[-1][1] <= SPAN_GAP)
            ):
                spans[-1][1] = frame["end"]
            elif frame["objects"]:
                spans.append([frame["time"], frame["end"]])
            was_seen = bool(frame["objects"])
        return spans
