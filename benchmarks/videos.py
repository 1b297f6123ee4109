"""`cisnet predict` on DAVIS's videos: its masks, their flicker, and its speed beside a baseline.

python -m benchmarks.videos DAVIS [--baseline "OTHER/bin/cisnet predict"]

The flicker is the mean change, from one frame to the next, of the mask's area over the true area.
"""

import argparse
import json
import shlex
import tempfile
from pathlib import Path

import av
import numpy as np

from cisnet_mmseg import Predictor
from cisnet_mmseg.io.images import read_image, read_map

from .timing import describe_machine, run_cisnet, run_process

RATE = 24


def encode(frames: list[Path], path: Path) -> None:
    with av.open(str(path), "w") as out:
        stream = out.add_stream("libx264", RATE, dict(crf="14", preset="veryfast"))
        stream.codec_context.height, stream.codec_context.width = read_image(frames[0]).shape[:2]
        for frame in frames:
            out.mux(stream.encode(av.VideoFrame.from_ndarray(read_image(frame), "rgb24")))
        out.mux(stream.encode(None))


def figures(masks: list[np.ndarray], frames: list[Path]) -> np.ndarray:
    labels = frames[0].parents[2] / "Annotations" / frames[0].parent.name
    truths = [read_image(labels / f"{frame.stem}.png").any(axis=2) for frame in frames]
    pairs = list(zip(masks, truths, strict=True))
    flicker = np.abs(np.diff([mask.sum() / truth.sum() for mask, truth in pairs])).mean()
    return np.array([np.mean([(a & b).sum() / (a | b).sum() for a, b in pairs]), flicker])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="a folder with JPEGImages/ and Annotations/")
    parser.add_argument("--baseline", help="another release's command, to time beside ours")
    parser.add_argument("--runtime", nargs="*", default=["openvino", "torch"], help="ours, to time")
    parser.add_argument("--each-frame", action="store_true", help="also score with no tracking")
    args = parser.parse_args()
    describe_machine("torch", "av")
    videos = {x.name: sorted(x.glob("*.jpg")) for x in sorted((args.root / "JPEGImages").iterdir())}
    with tempfile.TemporaryDirectory() as folder:
        clips, out, rows = Path(folder, "clips"), Path(folder, "out"), []
        clips.mkdir()
        for name, frames in videos.items():
            encode(frames, clips / f"{name}.mp4")
        run_cisnet("predict", clips, "--out", out, "--masks", "--json")
        for name, frames in videos.items():
            files = sorted(out.glob(f"{name}.frames/*"))
            rows.append(figures([read_map(x) > 0 for x in files if x.suffix == ".png"], frames))
            found = (json.loads(x.read_text())["objects"] for x in files if x.suffix == ".json")
            ids = {objects[0]["id"] for objects in found if objects}
            print(f"{name}: IoU {rows[-1][0]:.3f}, flicker {rows[-1][1]:.2%}, ids {len(ids)}")
        print("Tracked: IoU {:.3f}, flicker {:.2%}".format(*np.mean(rows, axis=0)), flush=True)
        if args.each_frame:
            predict = Predictor()
            rows = [figures([x.mask for x in predict.stream(f)], f) for f in videos.values()]
            print("Each frame alone: IoU {:.3f}, flicker {:.2%}".format(*np.mean(rows, axis=0)))

        count, times = sum(map(len, videos.values())), {}
        if args.baseline:
            times["baseline"], _ = run_process(
                *shlex.split(args.baseline), clips, "--out", out / "b"
            )
        for x in args.runtime:
            times[x], _ = run_cisnet("predict", clips, "--out", out / x, "--runtime", x)
        for name, seconds in times.items():
            ratio = f", {times['baseline'] / seconds:.1f}x" if args.baseline else ""
            print(f"{name}: {count / seconds:.1f} frames a second from start to exit{ratio}")


if __name__ == "__main__":
    main()
