"""Writes a video that browsers play, with another video's timing and sound."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from .video import Video, VideoFrame, opened_video

SAMPLE_RATE = 48_000
_BT709 = 1  # FFmpeg's number for these colours, which browsers assume


def write_video(path: Path, frames: Iterable[VideoFrame], source: Video) -> None:
    """Writes H.264 and AAC in an MP4. An odd side gains one pixel, since H.264 needs even ones."""
    import av

    with ExitStack() as stack:
        out = stack.enter_context(av.open(stack.enter_context(path.open("wb")), "w", "mp4"))
        # A time base as coarse as the frames leaves none of them room to come late.
        tick = source.time_base / max(int(source.time_base * 10_000), 1)
        rate = source.rate.limit_denominator(1001)
        picture: Any = out.add_stream("libx264", rate, dict(preset="veryfast", crf="20", bf="0"))
        picture.time_base = picture.codec_context.time_base = tick
        sound = _Sound(stack.enter_context(opened_video(source.path)), out, source.start)
        durations: dict[int, int] = {}

        def mux(image: Any) -> None:
            for packet in picture.encode(image):
                packet.duration = durations.pop(packet.pts, 1)
                out.mux(packet)

        last = -1
        for frame in frames:
            if last < 0:
                _set_up(picture.codec_context, frame.rgb.shape, source.pixel_aspect)
            odd = [(0, side % 2) for side in frame.rgb.shape[:2]]
            rgb = np.pad(frame.rgb, [*odd, (0, 0)], "edge") if np.any(odd) else frame.rgb
            image = av.VideoFrame.from_ndarray(rgb, "rgb24").reformat(
                format="yuv420p", dst_colorspace="ITU709", dst_color_range="MPEG"
            )
            image.pts = last = max(round(frame.time / tick), last + 1)
            image.time_base, durations[last] = tick, max(round(frame.duration / tick), 1)
            mux(image)
            sound.write_until(frame.time)
        mux(None)
        sound.finish()


def _set_up(codec: Any, shape: tuple[int, ...], pixel_aspect: Fraction) -> None:
    codec.height, codec.width = (side + side % 2 for side in shape[:2])
    codec.pix_fmt, codec.sample_aspect_ratio = "yuv420p", pixel_aspect
    codec.colorspace = codec.color_primaries = codec.color_trc = _BT709


class _Sound:
    """Encodes a video's first sound track again, in step with the picture. It may have none."""

    def __init__(self, source: Any, out: Any, start: Fraction) -> None:
        import av

        track = next((x for x in source.streams.audio if x.codec_context), None)
        self.out, self.start, self.written = out, start, 0
        self.stream: Any = track and out.add_stream("aac", SAMPLE_RATE, layout="stereo")
        self.resampler = av.AudioResampler("fltp", "stereo", SAMPLE_RATE)
        self.pieces = self._decoded(source, track) if track else iter(())

    def _decoded(self, source: Any, track: Any) -> Iterator[Any]:
        import av

        with suppress(av.FFmpegError, ValueError):  # the picture's reader reports any damage
            for packet in source.demux(track):
                with suppress(av.FFmpegError):
                    for piece in packet.decode():
                        yield from self.resampler.resample(piece)

    def write_until(self, time: float | Fraction) -> None:
        while self.written <= time * SAMPLE_RATE and (piece := next(self.pieces, None)):
            stated = round(((piece.time or 0) - self.start) * SAMPLE_RATE)
            # Time stamps jitter, so only a real gap moves a piece from the end of the last one.
            piece.pts = stated if stated > self.written + SAMPLE_RATE / 50 else self.written
            piece.time_base, self.written = Fraction(1, SAMPLE_RATE), piece.pts + piece.samples
            self.out.mux(self.stream.encode(piece))

    def finish(self) -> None:
        if self.stream:
            self.write_until(float("inf"))
            self.out.mux(self.stream.encode(None))
