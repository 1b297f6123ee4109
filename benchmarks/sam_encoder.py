"""Times `small`, with its search, beside the encoder of SAM 2.1 tiny on the same photos.

python -m benchmarks.sam_encoder PHOTOS

SAM needs `pip install transformers`.
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

from cisnet_mmseg import Predictor, tune_process
from cisnet_mmseg.io.images import read_image
from cisnet_mmseg.reports.text import align

from .clicks import Sam
from .race import race
from .timing import describe_machine

COUNT = 10


def contender(is_ours: bool, files: list[Path]) -> Callable[[], object]:
    tune_process()
    look, photos = Predictor() if is_ours else Sam().open, list(map(read_image, files))
    return lambda: list(map(look, photos))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of JPEG files")
    files = sorted(parser.parse_args().photos.glob("*.jpg"))[:COUNT]
    describe_machine("torch", "openvino")
    sides = {"SAM's encoder": False, "small": True}
    rows = race({name: partial(contender, x, files) for name, x in sides.items()}, 1, gpu=False)
    print(align([[f"{len(files)} photos", "ms", "Speed", "Peak MB", "Memory"], *rows], left=1))


if __name__ == "__main__":
    main()
