"""The time and peak memory of `cisnet predict` on many small files, and of a second run.

python -m benchmarks.many_files MODEL [--counts 1000 100000]
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from cisnet_mmseg.data.synthetic import scene

from .timing import describe_machine, run_cisnet


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a fast one, such as work_dirs/demo")
    parser.add_argument("--counts", nargs="+", type=int, default=[1000, 100_000])
    args = parser.parse_args()
    describe_machine("pillow")
    for count in args.counts:
        with tempfile.TemporaryDirectory() as name:
            for i in range(count):
                path = Path(name, f"in/{i // 1000}/{i}.jpg")
                if i % 1000:
                    path.hardlink_to(path.with_stem(str(i - 1)))
                else:
                    path.parent.mkdir(parents=True)
                    Image.fromarray(scene(np.random.default_rng(i), 64, 64)[0]).save(path)
            command = [
                "predict",
                Path(name, "in"),
                "--out",
                Path(name, "out"),
                "--model",
                args.model,
            ]
            for run in ("first", "second"):
                seconds, peak = run_cisnet(*command)
                print(f"{count:,} files, {run} run: {seconds:.0f} s, {peak:,.0f} MB", flush=True)


if __name__ == "__main__":
    main()
