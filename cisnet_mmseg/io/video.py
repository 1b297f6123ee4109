"""Reading and writing videos, a frame at a time."""

import errno
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np

from ..errors import InputError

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
        if not self.path.is_file():
            raise InputError(f"Cannot read {self.path}: it is a pipe, a device or a broken link.")
        capture = cv2.VideoCapture(_name_for_opencv(self.path), cv2.CAP_FFMPEG)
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
    """Writes RGB frames as MPEG-4."""
    writer, count = cv2.VideoWriter(), 0
    try:
        for frame in frames:
            if not count:
                codec, size = cv2.VideoWriter.fourcc(*"mp4v"), frame.shape[1::-1]
                # The codec's time base must fit 16 bits.
                writer.open(_name_for_opencv(path), cv2.CAP_FFMPEG, codec, round(rate, 2), size)
            writer.write(cv2.cvtColor(frame, cv2.COLOR_RGB2BGR))
            count += 1
    finally:
        writer.release()
    # The writer reports no failure.
    if (
        cv2.VideoCapture(_name_for_opencv(path), cv2.CAP_FFMPEG).get(cv2.CAP_PROP_FRAME_COUNT)
        < count
    ):
        raise OSError(errno.EIO, "OpenCV could not write the video")


def _name_for_opencv(path: Path) -> str:
    try:
        return str(path.absolute()).encode().decode()
    except UnicodeError:  # OpenCV would crash the process
        raise InputError(f"The path {path} is not valid UTF-8. Rename it.") from None
