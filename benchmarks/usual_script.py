"""The field's usual scoring script, serial or in a process pool: PREDS MASKS PROCESSES."""

import sys
from multiprocessing import Pool
from pathlib import Path

from .reference import Reference


def score(files: list[tuple[str, str]]) -> dict[str, float]:
    reference = Reference()
    for pred, mask in files:
        reference.step_files(pred, mask)
    return reference.results()[0]


if __name__ == "__main__":
    preds, masks, n = Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3])
    files = [(str(preds / path.name), str(path)) for path in sorted(masks.iterdir())]
    if n == 1:
        print(score(files))
    else:
        with Pool(n) as pool:
            print(pool.map(score, [files[i::n] for i in range(n)]))
