"""Times each command from start to exit, `predict` beside a baseline and `test` beside a script.

python -m benchmarks.commands DATA_ROOT [--baseline "OTHER/bin/cisnet predict"]
"""

import argparse
import shlex
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path
from statistics import median_low

from PIL import Image

from cisnet_mmseg.data.root import DataRoot
from cisnet_mmseg.data.scenes import bsds500, holds_object
from cisnet_mmseg.reports.text import align

from .timing import describe_machine, run_cisnet, run_process

PAPER = "cisnet_pvtv2-b2_704"
HEADER = ["Seconds", "Peak MB", "Baseline, seconds", "Speed"]


def link(files: list[str], folder: Path, count: int) -> Path:
    folder.mkdir()
    for i, file in enumerate(islice(cycle(files), count)):
        (folder / f"{i:04}{Path(file).suffix}").symlink_to(Path(file).resolve())
    return folder


def script(*args: object) -> float:
    seconds, _ = run_process(sys.executable, "-m", "benchmarks.usual_test", *args)
    return seconds - float(Path(f"{args[3]}.unneeded").read_text())


def row(name: str, ours: tuple[float, float], baseline: float | None = None) -> list[str]:
    against = [f"{baseline:.1f}", f"{baseline / ours[0]:.1f}x"] if baseline else ["", ""]
    return [name, f"{ours[0]:.1f}", f"{ours[1]:,.0f}", *against]


def time_predict(root: Path, photos: list[str], work: Path, baseline: str) -> list[list[str]]:
    empty = [pair.image for pair in bsds500(root, "test") if not holds_object(pair)]
    inputs = {
        "One photo": link(photos, work / "one", 1),
        "100 photos of animals": link(photos, work / "animals", 100),
        "100 empty scenes": link(empty, work / "empty", 100),
        "40 photos of 12 megapixels, half of them empty": link([], work / "large", 0),
    }
    for i, file in enumerate(photos[:20] + empty[:20]):
        Image.open(file).resize((4000, 3000)).save(work / f"large/{i}.jpg", quality=92)

    def predict(command: list[str], folder: Path) -> tuple[float, float]:
        out = tempfile.mkdtemp(dir=work)  # in an earlier one, nothing would be left to do
        return run_process(*command, folder, "--out", out, CISNET_CACHE=str(work))

    ours = [sys.executable, "-m", "cisnet_mmseg", "predict"]
    rows = [row("The first use, which converts", predict(ours, inputs["One photo"]))]
    for name, folder in inputs.items():
        turns = [
            (predict(ours, folder), baseline and predict(shlex.split(baseline), folder)[0])
            for _ in range(5 if name == "One photo" else 1)
        ]
        rows.append(row(name, *map(median_low, zip(*turns, strict=True))))
    return rows


def time_test(photos: list[str], masks: list[str], work: Path) -> list[list[str]]:
    # Imported late: a child's peak memory starts from its parent's.
    from .contenders import random_weights

    images, truths = link(photos, work / "i", 50), link(masks, work / "m", 50)
    random_weights(PAPER, weights := work / "paper.safetensors")
    baseline = script(PAPER, weights, images, work / "usual_maps", truths)
    flags = ["--images", images, "--masks", truths, "--work-dir", work, "--out", work / "maps"]
    return [row(f"{PAPER}, 50 photos", run_cisnet("test", PAPER, weights, *flags), baseline)]


def time_others(photos: list[str], masks: list[str], work: Path) -> list[list[str]]:
    pair = ["--images", link(photos, work / "i", 2), "--masks", link(masks, work / "m", 2)]
    tune = ["--load-from", "small", "--holdout", 0, "--cfg-options", "train_cfg.max_epochs=1"]
    commands = [
        ["config", "small"],
        ["check-data", *pair],
        ["score", work / "m", work / "m"],
        ["publish", "small", "--out", work / "small.safetensors"],
        ["cost", "small"],
        ["inspect", photos[0], "--out", work / "inside.png"],
        ["test", "small", *pair, "--work-dir", work],
        ["train", "small", *pair, "--work-dir", work, *tune],
        ["export", "--out", work / "small.onnx"],
    ]
    return [row(command[0], run_cisnet(*command)) for command in commands]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="a data root with CAMO and BSDS500")
    parser.add_argument("--baseline", default="", help='such as "OTHER/bin/cisnet predict"')
    parser.add_argument("--only", nargs="+", default=["predict", "others", "test"])
    args = parser.parse_args()
    describe_machine("torch", "timm", "pysodmetrics")
    pairs = DataRoot(args.root).load("CAMO", "test", []).pairing.checked()
    photos, masks = [pair.image for pair in pairs], [pair.mask for pair in pairs]
    tables = {
        "predict": lambda work: time_predict(args.root, photos, work, args.baseline),
        "others": lambda work: time_others(photos, masks, work),
        "test": lambda work: time_test(photos, masks, work),
    }
    for name in args.only:
        with tempfile.TemporaryDirectory() as work:
            print(align([[name, *HEADER], *tables[name](Path(work))], left=1), "\n", flush=True)


if __name__ == "__main__":
    main()
