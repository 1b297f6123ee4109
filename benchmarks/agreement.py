"""Scores each fast path beside float32 on CAMO's test set. int8 is calibrated on training images.

python -m benchmarks.agreement DATA_ROOT [--model MODEL] [--checkpoint FILE]
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from cisnet_mmseg import Predictor
from cisnet_mmseg.data.root import DataRoot
from cisnet_mmseg.metrics import PAPER_MEASURES, score_map
from cisnet_mmseg.reports.text import align

from .timing import describe_machine, run_cisnet


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="a data root with CAMO")
    parser.add_argument("--model", default="small")
    parser.add_argument("--checkpoint")
    parser.add_argument("--skip", nargs="+", default=[], metavar="ROW")
    parser.add_argument("--limit", type=int, help="score only so many of the test images")
    args = parser.parse_args()
    describe_machine("torch", "onnxruntime", "openvino", "nncf")
    train, test = (
        DataRoot(args.root).load("CAMO", s, []).pairing.checked() for s in ("train", "test")
    )
    test = test[: args.limit]

    def figures(predict: Predictor) -> np.ndarray:
        results = zip(predict.stream(pair.image for pair in test), test, strict=True)
        scores = [score_map(result.probability, pair.read_mask()) for result, pair in results]
        return np.array([np.mean([score[key] for score in scores]) for key in PAPER_MEASURES])

    def int8() -> Predictor:
        with tempfile.TemporaryDirectory() as folder:
            flags = ["--model", args.model, "--int8", Path(train[0].image).parent]
            flags += ["--checkpoint", args.checkpoint] if args.checkpoint else []
            run_cisnet("export", "--out", f"{folder}/int8.xml", *flags)
            return Predictor(f"{folder}/int8.xml")

    model = args.model, args.checkpoint
    paths = {
        "PyTorch": lambda: Predictor(*model, runtime="torch"),
        "ONNX Runtime": lambda: Predictor(*model, runtime="onnxruntime"),
        "OpenVINO": lambda: Predictor(*model, runtime="openvino"),
        "OpenVINO, int8": int8,
    }
    exact = figures(Predictor(*model, runtime="torch", precision="float32"))
    rows = [[args.model, *PAPER_MEASURES], ["float32", *(f"{x:.4f}" for x in exact)]]
    for name in (name for name in paths if name not in args.skip):
        rows.append([name, *(f"{x:+.4f}" for x in figures(paths[name]()) - exact)])
    print(align(rows, left=1))


if __name__ == "__main__":
    main()
