"""Reading videos of every kind, and writing one with the same shape, timing and sound."""

import os
import struct
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from cisnet_mmseg.errors import InputError
from cisnet_mmseg.io.video import Video
from cisnet_mmseg.io.video_writer import write_video

from ..videos import make_video, moving_square, probe

FRAMES = moving_square(30)
KINDS = {
    "a.mp4": dict(sound=("aac", 1.2)),
    "a.mov": dict(rate=Fraction(30000, 1001)),
    "a.mts": dict(sound=("ac3", 1.2)),
    "a.wmv": dict(codec="wmv2", sound=("wmav2", 1.2)),
    "a.avi": dict(codec="mjpeg", sound=("pcm_s16le", 1.2)),
    "b.avi": dict(codec="mpeg4", max_b_frames=2),
    "a.mpg": dict(codec="mpeg2video"),
    "a.mkv": dict(sound=("aac", 4)),
    "fast.mp4": dict(rate=Fraction(96037, 100)),
    "uneven.mp4": dict(times=[0.01 * i * i for i in range(30)]),
    "uneven.mkv": dict(times=[0.01 * i * i for i in range(30)]),
    os.fsdecode(b"caf\xe9 100%d.mp4"): {},
}


def copy(path, every=0):
    video = Video(Path(path))
    write_video(Path("out.mp4"), video.frames(every), video)
    return video, *probe("out.mp4")


@pytest.mark.parametrize("name", KINDS, ids=ascii)
def test_a_whole_video_keeps_its_frames_timing_and_sound(name):
    settings = KINDS[name]
    video, facts, frames, sound = copy(make_video(name, FRAMES, **settings))
    assert video.damage == ""
    assert (facts["codec"], facts["pixels"]) == ("h264", "yuv420p")
    times = settings.get("times") or np.arange(30) / float(settings.get("rate", 25))
    assert [x.time - frames[0].time for x in frames] == pytest.approx(times, abs=2e-3)
    assert frames[0].time < 0.1
    pixels = np.stack([x.rgb for x in Video(Path("out.mp4")).frames()])
    assert np.abs((pixels.astype(int) - FRAMES).mean(axis=(0, 1, 2))).max() < 4
    if "sound" in settings:
        assert len(sound) / 48000 == pytest.approx(settings["sound"][1], abs=0.15)
        pitch = np.abs(np.fft.rfft(sound)).argmax() * 48000 / len(sound)
        assert pitch == pytest.approx(440, abs=3)
    else:
        assert sound is None


def test_a_turned_anamorphic_video_is_shown_as_a_player_shows_it():
    path = make_video("a.mp4", FRAMES, sample_aspect_ratio=Fraction(4, 3))
    assert copy(path)[1]["aspect"] == Fraction(4, 3)
    content, one = path.read_bytes(), 1 << 16
    matrix = content.index(b"tkhd") + 44
    clockwise = struct.pack(">5i", 0, one, 0, -one, 0)
    path.write_bytes(content[:matrix] + clockwise + content[matrix + 20 :])
    _, facts, frames, _ = copy(path)
    assert (facts["aspect"], frames[0].rotation) == (Fraction(3, 4), 0)
    first = frames[0].to_ndarray(format="rgb24").astype(int)
    assert np.abs(first - np.rot90(FRAMES[0], -1)).mean() < 8


def test_an_odd_size_gains_a_pixel():
    frames = copy(make_video("a.avi", moving_square(2, (47, 63)), codec="mjpeg"))[2]
    assert (frames[0].height, frames[0].width) == (48, 64)


@pytest.mark.parametrize("share", [0.5, 0.92])
@pytest.mark.parametrize(
    ("name", "codec"), [("a.avi", "mjpeg"), ("a.mkv", "libx264"), ("a.mpg", "mpeg2video")]
)
def test_a_cut_video_gives_its_good_frames_and_says_where_it_broke(name, codec, share):
    path = make_video(name, moving_square(100, (192, 256)), codec=codec)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    video, _, frames, _ = copy(path)
    assert 5 < len(frames) < 100
    assert "good frames" in video.damage


def test_every_takes_one_frame_from_each_interval():
    video = Video(make_video("a.mp4", FRAMES))
    assert [x.number for x in video.frames(0.4)] == [0, 10, 20]
    assert [x.time for x in copy("a.mp4", 0.4)[2]] == pytest.approx([0, 0.4, 0.8])


def test_a_playlist_opens_no_other_file():
    make_video("other.mp4", FRAMES)
    Path("a.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    with pytest.raises(InputError, match="as a video"):
        Video(Path("a.mp4"))


def test_a_tag_in_another_encoding_is_no_fault():
    path = make_video("a.avi", FRAMES, codec="mjpeg")
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"Caf\xe9"))
    assert len(copy(path)[2]) == 30
