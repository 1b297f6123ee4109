"""``cisnet demo``."""

import argparse
from pathlib import Path
from typing import Any

from ..data.synthetic import scene_files
from ..io.images import read_image, read_map
from ..io.outputs import OutputFolder
from ..process import importing
from ..reports.sheet import draw_sheet
from .options import add_device_argument, add_overwrite_argument, positive

CONFIG = "cisnet_r10_demo-96"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--work-dir", type=Path, default=Path("work_dirs/demo"), metavar="DIR")
    parser.add_argument("--epochs", type=positive, default=6)
    add_device_argument(parser)
    add_overwrite_argument(parser)


def run(args: argparse.Namespace) -> None:
    work = args.work_dir
    data, maps = work / "demo_data", work / "maps"
    files = dict(scene_files(data / "Demo/train", 400, seed=0))
    files.update(scene_files(data / "Demo/test", 60, seed=1))
    outputs = OutputFolder(work, args.overwrite)
    outputs.check([*files, work / "demo.png"])
    OutputFolder(maps, args.overwrite).check(maps / f"Demo/{i:04}.png" for i in range(60))
    for path, content in files.items():
        outputs.write(path, content)

    with importing():
        from ..apis import DataOptions, test, train

    shared: dict[str, Any] = dict(data=DataOptions(data), work_dir=work, device=args.device)
    train(CONFIG, options={"train_cfg.max_epochs": args.epochs}, **shared)
    test(CONFIG, work / f"epoch_{args.epochs}.pth", out=maps, overwrite=args.overwrite, **shared)

    names = [f"{i:04}.png" for i in range(8)]
    rows = [
        ("Unseen images", [("", read_image(data / "Demo/test/images" / name)) for name in names]),
        ("Masks", [("", read_map(data / "Demo/test/masks" / name)) for name in names]),
        ("Predictions", [("", read_map(maps / "Demo" / name)) for name in names]),
    ]
    outputs.write(work / "demo.png", draw_sheet(rows))
    print(f"\nImages, masks and predictions: {work / 'demo.png'}")
