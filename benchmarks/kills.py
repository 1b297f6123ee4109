"""Kills a training run at random moments, resumes it, and compares it with an unbroken one.

python -m benchmarks.kills
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch

from cisnet_mmseg.data.synthetic import write_scenes
from cisnet_mmseg.io.atomic import PARTIAL
from cisnet_mmseg.zoo.shipped import find_config

# Epochs of two steps, so that much of the time goes to writing checkpoints.
CONFIG = """
_base_ = [{base!r}]
pipeline = _base_.train_pipeline
pipeline.insert(2, dict(type="RandomFlip", prob=0.5))
train_dataloader = dict(batch_size=4, dataset=dict(pipeline=pipeline))
train_cfg = dict(max_epochs={epochs})
default_hooks = dict(checkpoint=dict(max_keep_ckpts=1))
"""


def start(folder: Path, work: str) -> subprocess.Popen:
    """Returns once the run is about to take its first step."""
    command = [sys.executable, "-u", "-m", "cisnet_mmseg", "train", "run.py", "--resume"]
    run = subprocess.Popen([*command, "--work-dir", work], cwd=folder, stdout=subprocess.PIPE)
    if not any(b"Checkpoints will be saved" in line for line in run.stdout):
        sys.exit("The run did not start again.")
    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    args = parser.parse_args()
    epochs, rng, mid_write, alive = 3 * args.kills, random.Random(0), 0, 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_scenes(folder / "data/Demo/train", 8, seed=0)
        base = str(find_config("cisnet_r10_demo-96"))
        (folder / "run.py").write_text(CONFIG.format(base=base, epochs=epochs))
        run, begun = start(folder, "unbroken"), time.perf_counter()
        run.communicate()
        epoch_time = (time.perf_counter() - begun) / epochs
        for _ in range(args.kills):
            run = start(folder, "killed")
            time.sleep(rng.uniform(0, 4 * epoch_time))
            alive += run.poll() is None
            run.kill()
            run.wait()
            mid_write += any((folder / "killed").glob(f"{PARTIAL}*"))
            for path in (folder / "killed").glob("epoch_*.pth"):
                torch.load(path, weights_only=True)
        start(folder, "killed").communicate()
        a, b = (
            torch.load(folder / w / f"epoch_{epochs}.pth", weights_only=True)
            for w in ("unbroken", "killed")
        )
    same = all(torch.equal(tensor, b["state_dict"][key]) for key, tensor in a["state_dict"].items())
    print(f"{alive} kills, {mid_write} of them during a write. Every checkpoint loaded.")
    print("The final weights are identical." if same else "The final weights differ.")
    sys.exit(not same)


if __name__ == "__main__":
    main()
