"""Fine-tunes `small` on a few photos with the default command, and scores it on others.

python -m benchmarks.fine_tune DATA_ROOT {polyps,animals} [--seeds N ...] [--limit N]
"""

import argparse
import json
import random
import shutil
import tempfile
from pathlib import Path

import numpy as np
import torch

from cisnet_mmseg import Predictor, find_checkpoint
from cisnet_mmseg.data.pairs import Pair
from cisnet_mmseg.data.root import DataRoot
from cisnet_mmseg.data.splits import hold_out
from cisnet_mmseg.engine.weight_files import read_checkpoint
from cisnet_mmseg.io.masks import resize_mask

from .timing import describe_machine, run_cisnet

FEW = 16


def draw(root: Path, kind: str, seed: int) -> tuple[list[Pair], list[Pair]]:
    """The photos to train on, which `small` has never seen, and those to score."""
    name = "CAMO" if kind == "animals" else "Kvasir-SEG"
    train, test = (DataRoot(root).load(name, x, []).pairing.checked() for x in ("train", "test"))
    if kind == "animals":
        pool = hold_out(train, 0.1)[1]
    else:
        both = sorted(train + test)
        pool, test = both[::2], both[1::2][:100]
    return random.Random(seed).sample(pool, FEW), test


def dice(model: str, pairs: list[Pair]) -> float:
    scores = []
    for pair, result in zip(pairs, Predictor(model).stream(x.image for x in pairs), strict=True):
        truth = resize_mask(pair.read_labels(), result.mask.shape) == 1
        scores.append(2 * (truth & result.mask).sum() / (truth.sum() + result.mask.sum()))
    return float(np.mean(scores))


def is_small(model: str) -> bool:
    ours, own = (read_checkpoint(find_checkpoint(x))["state_dict"] for x in ("small", model))
    return all(torch.equal(x, own[key]) for key, x in ours.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="a data root with Kvasir-SEG or CAMO")
    parser.add_argument("kind", choices=["polyps", "animals"])
    parser.add_argument(
        "--seeds", nargs="+", type=int, default=range(5), help="draw the photos too"
    )
    parser.add_argument("--limit", type=int, help="score only so many photos")
    args = parser.parse_args()
    describe_machine("torch")
    for seed in args.seeds:
        train, test = draw(args.root, args.kind, seed)
        test = test[: args.limit]
        if seed == args.seeds[0]:
            print(f"small: Dice {dice('small', test):.4f} on {len(test)} photos", flush=True)
        with tempfile.TemporaryDirectory() as name:
            for kind, field in (("images", "image"), ("masks", "mask")):
                Path(name, kind).mkdir()
                for pair in train:
                    shutil.copy(getattr(pair, field), Path(name, kind))
            flags = [f"--{key}={name}/{key}" for key in ("images", "masks", "work-dir")]
            seconds, _ = run_cisnet("train", "small", "--load-from=small", f"--seed={seed}", *flags)
            model = f"{name}/work-dir"
            report = json.loads(next(Path(model).glob("*/fine_tune.json")).read_bytes())
            score = "small's own weights" if is_small(model) else f"Dice {dice(model, test):.4f}"
            print(f"Seed {seed}: {score}, in {seconds:.0f} s. {report['verdict']}", flush=True)


if __name__ == "__main__":
    main()
