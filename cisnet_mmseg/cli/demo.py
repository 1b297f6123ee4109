"""``cisnet demo``."""

import argparse
from pathlib import Path

from ..data.synthetic import write_scenes
from ..io.images import read_image, read_map
from ..reports.sheet import write_sheet
from .options import positive

CONFIG = "cisnet_r10_demo-96"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--work-dir", type=Path, default=Path("work_dirs/demo"), metavar="DIR")
    parser.add_argument("--epochs", type=positive, default=6)


def run(args: argparse.Namespace) -> None:
    work = args.work_dir
    data, maps = work / "demo_data", work / "maps"
    write_scenes(data / "Demo/train", 400, seed=0)
    write_scenes(data / "Demo/test", 60, seed=1)

    from ..apis import DataOptions, test, train

    train(CONFIG, DataOptions(data), work_dir=work, options={"train_cfg.max_epochs": args.epochs})
    test(CONFIG, work / f"epoch_{args.epochs}.pth", DataOptions(data), work_dir=work, out=maps)

    names = [f"{i:04}.png" for i in range(8)]
    rows = [
        ("Unseen images", [("", read_image(data / "Demo/test/images" / name)) for name in names]),
        ("Masks", [("", read_map(data / "Demo/test/masks" / name)) for name in names]),
        ("Predictions", [("", read_map(maps / "Demo" / name)) for name in names]),
    ]
    write_sheet(work / "demo.png", rows)
    print(f"\nImages, masks and predictions: {work / 'demo.png'}")
