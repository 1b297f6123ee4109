"""The peak memory of `cisnet predict` with every output, on huge photos and many threads.

python -m benchmarks.memory PHOTO [--megapixels 100 249] [--runtime RUNTIME]
"""

import argparse
import sys
import tempfile
from pathlib import Path

from .timing import describe_machine, run_cisnet, run_process

# Grain, as a camera's, keeps the PNG files from being unrealistically small.
ENLARGE = """
import sys, cv2, numpy as np
side = int((float(sys.argv[3]) * 1e6 / 1.5) ** 0.5)
image = cv2.resize(cv2.imread(sys.argv[1]), (side * 3 // 2, side))
for row in image:
    row[:] = cv2.add(row, np.random.randint(8, size=row.shape, dtype=np.uint8))
cv2.imwrite(sys.argv[2], image)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo", type=Path, help="a photo with an object, to enlarge")
    parser.add_argument("--megapixels", nargs="+", type=float, default=[100, 249])
    parser.add_argument("--runtime", nargs="+", default=["openvino", "torch"])
    args = parser.parse_args()
    describe_machine("torch", "pillow")
    for megapixels in args.megapixels:
        with tempfile.TemporaryDirectory() as name:
            photos, out = Path(name, "in"), Path(name, "out")
            photos.mkdir()
            # In a process of its own, since a child's peak memory starts from its parent's.
            run_process(sys.executable, "-c", ENLARGE, args.photo, photos / "0.jpg", megapixels)
            for i in (1, 2):
                (photos / f"{i}.jpg").hardlink_to(photos / "0.jpg")
            for runtime in args.runtime:
                flags = ["--out", out, "--runtime", runtime, "--threads", 8]
                run_cisnet("predict", args.photo, *flags)  # converts
                outputs = ["--masks", "--overlays", "--cutouts", "--json"]
                seconds, peak = run_cisnet("predict", photos, *flags, *outputs)
                print(f"{megapixels:g} megapixels, {runtime}: {peak:,.0f} MB, {seconds:.0f} s")


if __name__ == "__main__":
    main()
