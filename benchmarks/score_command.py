"""Times `cisnet score` beside the usual script, from start to exit, and measures its memory.

python -m benchmarks.score_command PREDS MASKS

The given maps are repeated under new names up to each count.
"""

import argparse
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from cisnet_mmseg.reports.text import align

from .timing import describe_machine, run_cisnet, run_process


def repeat(preds: Path, masks: Path, count: int, folder: Path) -> tuple[Path, Path]:
    copies = folder / f"preds{count}", folder / f"masks{count}"
    for source, copy in zip((preds, masks), copies, strict=True):
        copy.mkdir()
        for i, path in enumerate(islice(cycle(sorted(preds.glob("*.png"))), count)):
            # Numbered by round, so that the two halves of a pool get the same mix of sizes.
            (copy / f"{path.stem}-{i:06}.png").symlink_to((source / path.name).resolve())
    return copies


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preds", type=Path)
    parser.add_argument("masks", type=Path)
    parser.add_argument("--count", type=int, default=4000)
    args = parser.parse_args()
    describe_machine("numba", "numpy", "pillow", "pysodmetrics")
    with tempfile.TemporaryDirectory() as name:
        folder, n = Path(name), args.count
        usual, many = (repeat(args.preds, args.masks, count, folder) for count in (n, 5 * n))
        script = [sys.executable, "-m", "benchmarks.usual_script", *usual]

        def ours(folders: tuple[Path, Path]) -> tuple[float, float]:
            command = ["score", *folders, "--measures", "all"]
            return run_cisnet(*command, NUMBA_CACHE_DIR=str(folder / "numba"))

        runs = {
            ("PySODMetrics, serial", n): run_process(*script, 1),
            ("PySODMetrics, two processes", n): run_process(*script, 2),
            ("cisnet score, first run (compiles)", n): ours(usual),
            ("cisnet score", n): ours(usual),
            ("cisnet score", 5 * n): ours(many),
        }
    serial, pool = (seconds for seconds, _ in list(runs.values())[:2])
    rows = [["Command", "Maps", "Seconds", "Peak MB", "Against serial", "Against the pool"]]
    for (label, count), (seconds, peak) in runs.items():
        ratios = [f"{base / seconds:.1f}x" if count == n else "" for base in (serial, pool)]
        rows.append([label, f"{count:,}", f"{seconds:.1f}", f"{peak:.0f}", *ratios])
    print(align(rows, left=1))


if __name__ == "__main__":
    main()
