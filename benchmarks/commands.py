"""Times each command from start to exit, and `predict` and `test` beside the usual script.

python -m benchmarks.commands DATA_ROOT
"""

import argparse
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path
from statistics import median_low

from PIL import Image

from cisnet_mmseg.data.root import DataRoot
from cisnet_mmseg.reports.text import align
from cisnet_mmseg.zoo.shipped import find_checkpoint

from .timing import describe_machine, run_cisnet, run_process

PAPER = "cisnet_pvtv2-b2_704"
HEADER = ["Seconds", "Peak MB", "Script, seconds", "Speed"]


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


def time_predict(photos: list[str], work: Path, count: int) -> list[list[str]]:
    inputs = {
        "One small image": link(photos, work / "one", 1),
        "A 24-megapixel photo": link([], work / "large", 0),
        "A folder of 100": link(photos, work / "some", 100),
    }
    Image.open(photos[0]).resize((6000, 4000)).save(work / "large/photo.jpg", quality=92)

    def ours(folder: Path, *flags: str) -> tuple[float, float]:
        out = tempfile.mkdtemp(dir=work)  # in an earlier one, nothing would be left to do
        return run_cisnet("predict", folder, "--out", out, *flags, CISNET_CACHE=str(work))

    def usual(folder: Path) -> float:
        return script("small", find_checkpoint("small"), folder, work / "u")

    rounds = {name: range(1 if "folder" in name else 5) for name in inputs}
    rows, baselines = [], {}
    for name, folder in inputs.items():
        turns = [(usual(folder), ours(folder, "--runtime", "torch")) for _ in rounds[name]]
        theirs, own = zip(*turns, strict=True)
        baselines[name] = median_low(theirs)
        rows.append(row(f"{name}, in torch", median_low(own), baselines[name]))
    many = link(photos, work / "many", count)
    rows.append(row("The first use, which converts", ours(inputs["One small image"])))
    rows.append(row(f"A folder of {count:,}, converted", ours(many)))
    for name, folder in inputs.items():
        own = [ours(folder) for _ in rounds[name]]
        rows.append(row(f"{name}, converted", median_low(own), baselines[name]))
    return rows


def time_test(root: Path, images: Path, masks: Path, work: Path) -> list[list[str]]:
    # Imported late: a child's peak memory starts from its parent's.
    from .contenders import random_weights

    random_weights(PAPER, weights := work / "paper.safetensors")
    baseline = script(PAPER, weights, images, work / "usual_maps", masks)
    flags = ["--data-root", root, "--work-dir", work, "--out", work / "maps"]
    return [row(f"test {PAPER}", run_cisnet("test", PAPER, weights, *flags), baseline)]


def time_others(photos: list[str], masks: list[str], work: Path) -> list[list[str]]:
    pair = ["--images", link(photos, work / "i", 2), "--masks", link(masks, work / "m", 2)]
    tune = ["--load-from", "small", "--holdout", 0, "--cfg-options", "train_cfg.max_epochs=1"]
    commands = [
        ["config", "small"],
        ["check-data", *pair],
        ["score", work / "m", work / "m"],
        ["publish", "small", "--out", work / "small.safetensors"],
        ["inspect", photos[0], "--out", work / "inside.png"],
        ["test", "small", *pair, "--work-dir", work],
        ["train", "small", *pair, "--work-dir", work, *tune],
        ["export", "--out", work / "small.onnx"],
    ]
    return [row(command[0], run_cisnet(*command)) for command in commands]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="a data root with CAMO")
    parser.add_argument("--count", type=int, default=1000, help="images in the folder")
    parser.add_argument("--only", nargs="+", default=["predict", "others", "test"])
    args = parser.parse_args()
    describe_machine("torch", "timm", "pysodmetrics")
    pairs = DataRoot(args.root).load("CAMO", "test", []).pairing.checked()
    photos, masks = [pair.image for pair in pairs], [pair.mask for pair in pairs]
    tables = {
        "predict": lambda work: time_predict(photos, work, args.count),
        "others": lambda work: time_others(photos, masks, work),
        "test": lambda work: time_test(
            args.root, *(Path(f[0]).parent for f in (photos, masks)), work
        ),
    }
    for name in args.only:
        with tempfile.TemporaryDirectory() as work:
            print(align([[name, *HEADER], *tables[name](Path(work))], left=1), "\n", flush=True)


if __name__ == "__main__":
    main()
