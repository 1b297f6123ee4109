"""Makes videos of many kinds, and says what is in one."""

from fractions import Fraction
from pathlib import Path

import av
import numpy as np


def moving_square(count, shape=(48, 64)):
    frames = np.full((count, *shape, 3), (40, 90, 160), np.uint8)
    frames += np.random.default_rng(0).integers(0, 20, (count, *shape, 1), np.uint8)
    for i, frame in enumerate(frames):
        frame[4:20, 4 + i % 40 : 20 + i % 40] = (230, 200, 30)
    return frames


def make_video(name, frames, rate=25, codec="libx264", times=None, sound=None, **settings):
    """``sound`` is a codec and a number of seconds. ``settings`` are the stream's."""
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    form = {".mts": "mpegts", ".mkv": "matroska", ".wmv": "asf", ".mpg": "mpeg"}
    with path.open("wb") as file, av.open(file, "w", form.get(path.suffix, path.suffix[1:])) as out:
        stream = out.add_stream(codec, Fraction(rate))
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        stream.codec_context.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        if times:
            stream.codec_context.time_base = Fraction(1, 1000)
        for key, value in settings.items():
            setattr(stream.codec_context, key, value)
        track = sound and out.add_stream(sound[0], 44100, layout="mono", bit_rate=64000)
        for i, rgb in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), "rgb24")
            frame.pts = round(1000 * times[i]) if times else i
            out.mux(stream.encode(frame))
        out.mux(stream.encode(None))
        if track:
            tone = 9000 * np.sin(2 * np.pi * 440 * np.arange(int(44100 * sound[1])) / 44100)
            piece = av.AudioFrame.from_ndarray(tone.astype(np.int16)[None], "s16", "mono")
            piece.sample_rate, piece.pts = 44100, 0
            out.mux(track.encode(piece) + track.encode(None))
    return path


def probe(path):
    """The picture's codec context and frames, and the sound's samples at 48 kHz or None."""
    with Path(path).open("rb") as file, av.open(file, "r") as video:
        frames = list(video.decode(video=0))
        about = video.streams.video[0]
        facts = dict(codec=about.codec_context.name, aspect=about.sample_aspect_ratio or 1)
        facts |= dict(pixels=about.codec_context.pix_fmt, seconds=video.duration / 1e6)
    with Path(path).open("rb") as file, av.open(file, "r") as video:
        pieces = [x.to_ndarray()[0] for x in video.decode(audio=0)] if video.streams.audio else []
    return facts, frames, np.concatenate(pieces) if pieces else None
