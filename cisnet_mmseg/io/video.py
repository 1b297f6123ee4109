"""Reads videos, a frame at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError, storage_faults
from ..process import MAX_PIXELS

VIDEO_SUFFIXES = frozenset(
    {".3gp", ".asf", ".avi", ".flv", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg"}
    | {".mts", ".ogv", ".ts", ".webm", ".wmv"}
)
#: FFmpeg also knows playlists, which would make it open other files and addresses.
_CONTAINERS = "asf,avi,flv,h264,hevc,m4v,matroska,mov,mpeg,mpegts,mpegvideo,ogg"
#: By how many seconds, beyond one frame, a whole video may be shorter than its header says.
_SLACK = 0.1


class VideoFrame(NamedTuple):
    """A frame, turned as a player shows it."""

    number: int  #: counted from 0
    time: Fraction  #: in seconds from the start
    duration: Fraction
    rgb: np.ndarray


@contextmanager
def opened_video(path: Path) -> Iterator[Any]:
    """Gives PyAV's container. A failure to open it is an :class:`InputError`."""
    import av

    if not path.is_file():
        raise InputError(f"Cannot read {path}: it is a pipe, a device or a broken link.")
    # Before version 19, PyAV refuses a file whose tags are not in UTF-8.
    lenient: Any = dict(metadata_errors="replace") if int(av.__version__.split(".")[0]) < 19 else {}
    with storage_faults(path), path.open("rb") as file:
        try:
            container = av.open(
                file, "r", container_options=dict(format_whitelist=_CONTAINERS), **lenient
            )
        except (av.FFmpegError, OSError) as error:
            raise InputError(
                f"Cannot read {path} as a video: {error.strerror}. Copy it again."
            ) from error
        with container:
            yield container


class Video:
    """A video file.

    Attributes:
        rate: Its mean number of frames a second.
        length: The seconds that its header gives, or 0.
        recorded: When it was recorded, if it says so.
        pixel_aspect: A pixel's width over its height. It is final once a frame has been read.
        damage: After :meth:`frames`, where it broke, if it did.
    """

    def __init__(self, path: Path) -> None:
        self.path, self.damage = path, ""
        with opened_video(path) as container:
            stream = _picture_stream(container, path)
            self.rate = _exact(stream.average_rate or stream.guessed_rate or 25)
            self.time_base = _exact(stream.time_base)
            self.start = Fraction(container.start_time or 0, 10**6)
            self.length = (container.duration or 0) / 10**6
            if container.format.name == "avi":  # FFmpeg shortens a cut one's duration to fit
                self.length = max(self.length, float(stream.frames * self.time_base))
            self.recorded = container.metadata.get("creation_time", "")[:19].replace("T", " ")
            self.pixel_aspect = self._stored_aspect = _exact(stream.sample_aspect_ratio or 1)

    def frames(self, every: float = 0, start: int = 0) -> Iterator[VideoFrame]:
        """Yields the good frames, or one for each ``every`` seconds, at the size of the first.

        Those with a number below ``start`` are passed over.
        """
        size: dict[str, int] = {}
        last_slot, time, duration = -1, Fraction(-1), 1 / self.rate
        for number, frame in enumerate(self._decoded()):
            stated = None if frame.pts is None else frame.pts * self.time_base - self.start
            time = stated if stated is not None and stated > time else time + duration
            time = max(time, Fraction(0))
            duration = frame.duration * self.time_base if frame.duration else 1 / self.rate
            size = size or dict(width=frame.width, height=frame.height)
            if number < start or (every and last_slot == (last_slot := int(time / every + 1e-6))):
                continue
            turns = round(frame.rotation / 90)
            self.pixel_aspect = self._stored_aspect ** (-1 if turns % 2 else 1)
            rgb = np.rot90(frame.to_ndarray(format="rgb24", **size), turns)
            yield VideoFrame(number, time, duration, np.ascontiguousarray(rgb))
        if not size:
            raise InputError(f"{self.path} has no frame that can be read. Copy it again.")

    def _decoded(self) -> Iterator[Any]:
        import av

        self.damage, count, end, seen_to = "", 0, 0.0, 0.0

        def note(fault: str) -> None:
            # A recording that was split may begin with frames that belong to the part before.
            if count and not self.damage:
                self.damage = f"{fault} at {seen_to:.2f} s, after {count:,} good frames"

        with opened_video(self.path) as container:
            stream = _picture_stream(container, self.path)
            packets = container.demux()
            while True:
                try:
                    if (packet := next(packets, None)) is None:
                        break
                    if (stamp := packet.dts if packet.pts is None else packet.pts) is not None:
                        end = max(end, (stamp + (packet.duration or 0)) * float(packet.time_base))
                    for frame in packet.decode() if packet.stream is stream else ():
                        if frame.is_corrupt:
                            note("it is damaged")
                        else:
                            count, seen_to = count + 1, (frame.time or 0) - float(self.start)
                            yield frame
                except av.FFmpegError:
                    note("it is damaged")
        if end - min(float(self.start), 0.0) < self.length - _SLACK - 1 / self.rate:
            note(f"it should last {self.length:.2f} s, but ends")


def _exact(ratio: Any) -> Fraction:
    return Fraction(ratio.numerator, ratio.denominator)


def _picture_stream(container: Any, path: Path) -> Any:
    stream = container.streams.best("video")
    if stream is None or stream.codec_context is None:
        raise InputError(f"{path} has no picture in a known format. Save it as H.264 in an .mp4.")
    if stream.codec_context.width * stream.codec_context.height > MAX_PIXELS:
        raise InputError(f"{path} is past the limit of {MAX_PIXELS // 10**6} megapixels a frame.")
    return stream
