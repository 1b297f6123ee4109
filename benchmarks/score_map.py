"""Times the measures beside PySODMetrics, a map at a time, on one core.

python -m benchmarks.score_map PREDS MASKS
"""

import argparse
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from cisnet_mmseg.metrics import measure, score_map
from cisnet_mmseg.reports.text import align

from .reference import Reference
from .timing import describe_machine, interleaved

Maps = list[tuple[np.ndarray, np.ndarray]]


def cases(maps: Maps) -> dict[str, Maps]:
    maps = sorted(maps, key=lambda pair: pair[0].size)
    typical = maps[len(maps) // 2 - 10 :][:20]
    rng = np.random.default_rng(0)

    def noise(like: np.ndarray, top: int = 256) -> np.ndarray:
        return rng.integers(0, top, like.shape, np.uint8)

    def tiny(x: np.ndarray) -> np.ndarray:
        return cv2.resize(x, (64, 64), interpolation=cv2.INTER_NEAREST)

    return {
        "shrunk to 64 x 64": [(tiny(pred), tiny(mask)) for pred, mask in maps],
        "the 20 smallest": maps[:20],
        "20 of median size": typical,
        "the largest": maps[-1:],
        "median, no pixel of the map exact": [(noise(mask), mask) for _, mask in typical],
        "largest, no pixel of the map exact": [(noise(mask), mask) for _, mask in maps[-1:]],
        "median, map and mask both noise": [(noise(m), noise(m, 2) * 255) for _, m in typical],
    }


def theirs(maps: Maps) -> None:
    reference = Reference()
    for pred, mask in maps:
        reference.step(pred, mask)


def ours(maps: Maps) -> None:
    for pred, mask in maps:
        _ = measure(pred, mask).curves


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preds", type=Path)
    parser.add_argument("masks", type=Path)
    args = parser.parse_args()
    cv2.setNumThreads(1)
    describe_machine("numba", "numpy", "scipy", "pysodmetrics")
    maps = [
        tuple(cv2.imread(str(f), cv2.IMREAD_GRAYSCALE) for f in (path, args.masks / path.name))
        for path in sorted(args.preds.glob("*.png"))
    ]
    ours(maps[:1])  # compiles
    rows = [["Maps", "Mpx", "PySODMetrics ms", "Ours ms", "Ratio", "Largest difference"]]
    for name, group in cases(maps).items():
        slow, fast = interleaved([partial(theirs, group), partial(ours, group)])
        expected, got = Reference().step(*group[0]).results()[0], score_map(*group[0])
        rows.append(
            [
                name,
                f"{np.mean([mask.size for _, mask in group]) / 1e6:.3f}",
                *(f"{1e3 * seconds / len(group):.2f}" for seconds in (slow, fast)),
                f"{slow / fast:.1f}x",
                f"{max(abs(got[key] - expected[key]) for key in expected):.0e}",
            ]
        )
    print(align(rows, left=1))


if __name__ == "__main__":
    main()
