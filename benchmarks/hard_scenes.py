"""A model on what CAMO lacks: small objects among clutter, and scenes with no object.

python -m benchmarks.hard_scenes DATA_ROOT [--model MODEL] [--checkpoint FILE] [--holdout SHARE]

An empty scene is the widest strip beside a test image's object, if that is a third of the image.
A cluttered one is a test image in a random cell of a 3 x 3 grid of other images' empty scenes.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np

from cisnet_mmseg import Predictor
from cisnet_mmseg.data.root import DataRoot
from cisnet_mmseg.data.splits import hold_out
from cisnet_mmseg.io.images import read_image
from cisnet_mmseg.io.masks import resize_mask
from cisnet_mmseg.metrics import PAPER_MEASURES, score_map

CELL = 256
GRIDS = 60  # at least


def empty_strip(image: np.ndarray, mask: np.ndarray) -> np.ndarray | None:
    x, y, w, h = cv2.boundingRect(mask)
    strip = max(image[:y], image[y + h :], image[:, :x], image[:, x + w :], key=np.size)
    return strip.copy() if 3 * strip.size >= image.size else None


def grid(cells: list[np.ndarray]) -> np.ndarray:
    cells = [cv2.resize(cell, (CELL, CELL), interpolation=cv2.INTER_AREA) for cell in cells]
    return np.vstack([np.hstack(cells[i : i + 3]) for i in (0, 3, 6)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="a data root with CAMO")
    parser.add_argument("--model", default="small")
    parser.add_argument("--checkpoint")
    parser.add_argument("--holdout", type=float, help="use these training images, to pick a recipe")
    args = parser.parse_args()
    predict, rng = Predictor(args.model, args.checkpoint, runtime="torch"), np.random.default_rng(0)
    split = "train" if args.holdout else "test"
    pairs = DataRoot(args.root).load("CAMO", split, []).pairing.checked()
    samples = []
    for pair in hold_out(pairs, args.holdout)[1] if args.holdout else pairs:
        image = read_image(pair.image)
        samples.append((image, resize_mask(pair.read_mask().view(np.uint8), image.shape)))
    empty = [strip for sample in samples if (strip := empty_strip(*sample)) is not None]

    shares = np.array([result.mask.mean() for result in predict.stream(empty)])
    print(f"{len(empty)} empty scenes: a mask over 1% in {(shares > 0.01).sum()}, ", end="")
    print(f"over 10% in {(shares > 0.1).sum()}")

    scores, shares = [], []
    for image, mask in samples[:: max(len(samples) // GRIDS, 1)]:
        cells = [empty[i] for i in rng.choice(len(empty), 9, replace=False)]
        masks = [np.zeros_like(mask)] * 9
        place = rng.integers(9)
        cells[place], masks[place] = image, mask
        truth = grid(masks) > 0
        scores.append(score_map(predict(grid(cells)).probability, truth))
        shares.append(truth.mean())
    figures = " ".join(f"{k} {np.mean([s[k] for s in scores]):.3f}" for k in PAPER_MEASURES)
    print(f"{len(scores)} cluttered scenes, median object {np.median(shares):.1%}: {figures}")


if __name__ == "__main__":
    main()
