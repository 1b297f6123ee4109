"""``cisnet demo``."""

import argparse
from pathlib import Path

from cisnet_core.data.images import read_image, read_map
from cisnet_core.data.synthetic import write_scenes
from cisnet_core.reports.sheet import write_sheet

from .main import main
from .options import positive

CONFIG = "cisnet_r10_demo-96"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--work-dir", type=Path, default=Path("work_dirs/demo"), metavar="DIR")
    parser.add_argument("--epochs", type=positive, default=6)


def run(args: argparse.Namespace) -> int:
    work = args.work_dir
    data, maps = work / "demo_data", work / "maps"
    write_scenes(data / "Demo/train", 400, seed=0)
    write_scenes(data / "Demo/test", 60, seed=1)

    shared = ["--work-dir", str(work), "--data-root", str(data), "--cfg-options"]
    train = ["train", CONFIG, *shared, f"train_cfg.max_epochs={args.epochs}"]
    checkpoint = str(work / f"epoch_{args.epochs}.pth")
    # mmengine allows one visualizer of a name in a process.
    test = ["test", CONFIG, checkpoint, "--out", str(maps), *shared, "visualizer.name=demo"]
    if status := main(train) or main(test):
        return status

    names = [f"{i:04}.png" for i in range(8)]
    rows = [
        ("Unseen images", [("", read_image(data / "Demo/test/images" / name)) for name in names]),
        ("Masks", [("", read_map(data / "Demo/test/masks" / name)) for name in names]),
        ("Predictions", [("", read_map(maps / "Demo" / name)) for name in names]),
    ]
    write_sheet(work / "demo.png", rows)
    print(f"\nImages, masks and predictions: {work / 'demo.png'}")
    return 0
