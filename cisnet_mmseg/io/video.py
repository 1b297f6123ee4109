"""Reading and writing videos, a frame at a time."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np

from ..errors import InputError
from .atomic import replacing

VIDEO_SUFFIXES = frozenset({".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".webm"})


class Video:
    """A video file. ``length`` is the number of frames that its header gives."""

    def __init__(self, path: Path) -> None:
        self.path = path
        capture = self._open()
        self.length = max(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), 1)
        self.rate = capture.get(cv2.CAP_PROP_FPS)
        capture.release()

    def _open(self) -> cv2.VideoCapture:
        capture = cv2.VideoCapture(str(self.path.absolute()), cv2.CAP_FFMPEG)
        if not capture.isOpened():
            raise InputError(f"Cannot read {self.path} as a video. Save it as H.264 in an .mp4.")
        return capture

    def frames(self) -> Iterator[np.ndarray]:
        """RGB frames, turned as a player shows them."""
        capture, count = self._open(), 0
        try:
            while (frame := capture.read()[1]) is not None:
                count += 1
                yield cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)
        finally:
            capture.release()
        if not count or count < 0.9 * self.length - 2:  # some headers only estimate the length
            raise InputError(
                f"{self.path} ends after {count} of its {self.length} frames. Copy it again, or "
                "save it as H.264 in an .mp4."
            )


def write_video(path: Path, frames: Iterable[np.ndarray], rate: float) -> None:
    """Writes RGB frames as MPEG-4, whole or not at all."""
    writer, count = cv2.VideoWriter(), 0
    with replacing(path.absolute()) as partial:
        try:
            for frame in frames:
                if not count:
                    codec, size = cv2.VideoWriter.fourcc(*"mp4v"), frame.shape[1::-1]
                    # The codec's time base must fit 16 bits.
                    writer.open(str(partial), cv2.CAP_FFMPEG, codec, round(rate, 2), size)
                writer.write(cv2.cvtColor(frame, cv2.COLOR_RGB2BGR))
                count += 1
        finally:
            writer.release()
        # The writer reports no failure.
        if cv2.VideoCapture(str(partial), cv2.CAP_FFMPEG).get(cv2.CAP_PROP_FRAME_COUNT) < count:
            raise InputError(f"Cannot write {path}. Check the folder's rights and the free space.")
