"""Times the training loader at 704 beside the usual research loader, and the index of 50,000 pairs.

python -m benchmarks.loader IMAGES MASKS
"""

import argparse
import tempfile
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import cv2
import torch
from mmengine.config import Config
from mmengine.dataset import pseudo_collate
from mmengine.registry import init_default_scope
from mmseg.registry import DATASETS
from PIL import Image
from torch.utils.data import DataLoader, Dataset
from torchvision import transforms

from cisnet_mmseg.data.pairs import Pair
from cisnet_mmseg.reports.text import align
from cisnet_mmseg.zoo.shipped import find_config

from .timing import describe_machine, interleaved


class ResearchLoader(Dataset):
    """Pillow and torchvision, as most COD code loads its data."""

    def __init__(self, pairs: list[Pair]) -> None:
        self.pairs = pairs
        self.prepare = transforms.Compose([transforms.Resize((704, 704)), transforms.ToTensor()])
        self.normalise = transforms.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, index: int) -> tuple[torch.Tensor, torch.Tensor]:
        image, mask = Image.open(self.pairs[index].image), Image.open(self.pairs[index].mask)
        return self.normalise(self.prepare(image.convert("RGB"))), self.prepare(mask.convert("L"))


def read_all(dataset: Dataset, workers: int, collate: Any = None) -> None:
    for _ in DataLoader(dataset, batch_size=4, num_workers=workers, collate_fn=collate):
        pass


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images")
    parser.add_argument("masks")
    args = parser.parse_args()
    describe_machine("torch", "torchvision", "pillow")
    init_default_scope("mmseg")
    torch.set_num_threads(1)
    cv2.setNumThreads(0)
    cfg = Config.fromfile(find_config("cisnet_pvtv2-b2_704")).train_dataloader.dataset
    ours = DATASETS.build(cfg | vars(args))
    pairs = [ours.get_data_info(i)["pair"] for i in range(len(ours))]

    rows = [["Images a second", "Research loader", "Ours", "Ratio"]]
    for workers, label in enumerate(["in the main process", "through one worker"]):
        slow, fast = interleaved(
            [
                partial(read_all, ResearchLoader(pairs), workers),
                partial(read_all, ours, workers, pseudo_collate),
            ]
        )
        rows.append(
            [label, *(f"{len(pairs) / t:.0f}" for t in (slow, fast)), f"{slow / fast:.1f}x"]
        )

    with tempfile.TemporaryDirectory() as name:
        folders = dict(images=Path(name, "images"), masks=Path(name, "masks"))
        for folder, files in zip(
            folders.values(), list(zip(*pairs, strict=True))[1:3], strict=True
        ):
            folder.mkdir()
            for i, file in enumerate(map(Path, islice(cycle(files), 50_000))):
                (folder / f"{i}{file.suffix}").symlink_to(file.resolve())
        (seconds,) = interleaved([partial(DATASETS.build, cfg | folders)], rounds=1)
    print(f"\n{align(rows, left=1)}\n\nIndexing 50,000 pairs: {seconds:.1f} s")


if __name__ == "__main__":
    main()
