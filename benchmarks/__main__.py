"""Times inference and training beside plain float32 code, on the GPU if there is one.

python -m benchmarks
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import torch

from cisnet_mmseg.data.synthetic import write_scenes
from cisnet_mmseg.inference.extras import installed
from cisnet_mmseg.reports.text import align
from cisnet_mmseg.zoo.configs import read_config
from cisnet_mmseg.zoo.shipped import MODELS, find_checkpoint

from . import contenders as c
from .race import race
from .timing import describe_machine, run_cisnet

PAPER = "cisnet_pvtv2-b2_704"


def cpu_inference(
    config: str, weights: str, folder: Path, precision: str, int8: bool
) -> dict[str, partial]:
    size = read_config(config).size
    ours = partial(c.predictor, size=size, precision=precision)
    entries = {
        "Baseline": partial(c.plain_inference, config, weights, "cpu", 1),
        "PyTorch": partial(ours, config, checkpoint=weights, runtime="torch"),
    }
    export = ["export", "--model", config, "--checkpoint", weights, "--out"]
    if installed("onnx", "onnxruntime"):
        run_cisnet(*export, onnx := folder / "model.onnx")
        entries["ONNX Runtime"] = partial(ours, onnx, runtime="onnxruntime")
        if installed("openvino"):
            entries["OpenVINO"] = partial(ours, onnx, runtime="openvino")
    if installed("onnx", "openvino", "nncf") and int8:
        write_scenes(folder, 2, seed=0, shape=size)
        run_cisnet(*export, folder / "int8.xml", "--int8", folder / "images")
        entries["OpenVINO, int8"] = partial(ours, folder / "int8.xml")
    return entries


def gpu_inference(config: str, weights: str, batch: int, precision: str) -> dict[str, partial]:
    ours = partial(c.network, config, weights, "cuda", batch, precision=precision)
    return {
        "Baseline": partial(c.plain_inference, config, weights, "cuda", batch),
        "PyTorch": ours,
        "PyTorch, compiled": partial(ours, compiled=True),
    }


def training(weights: str, device: str, batch: int, precision: str) -> dict[str, partial]:
    ours = partial(c.training, PAPER, device, batch, precision=precision)
    return {
        "Baseline": partial(c.plain_training, PAPER, weights, device, batch),
        "Default": ours,
        "No recomputing": partial(ours, recompute=0),
    } | ({"Compiled": partial(ours, compiled=True)} if device == "cuda" else {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", default=[PAPER, "eamnet_res2net50_384", *MODELS])
    parser.add_argument("--skip", nargs="+", default=[], choices=["inference", "int8", "training"])
    parser.add_argument("--precision", default="auto", choices=["auto", "float32"])
    parser.add_argument("--rounds", type=int, default=7)
    args = parser.parse_args()
    gpu = torch.cuda.is_available()
    describe_machine("torch", "timm", *filter(installed, ("onnxruntime", "openvino", "nncf")))
    if gpu:
        print(torch.cuda.get_device_name(), end="\n\n")

    def report(title: str, entries: dict[str, partial], rounds: int) -> None:
        rows = race(entries, rounds, gpu)
        print(align([[title, "ms", "Speed", "Peak MB", "Memory"], *rows], left=1), "\n", flush=True)

    for config in args.models:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            weights = find_checkpoint(config) if config in MODELS else f"{name}/w.safetensors"
            if config not in MODELS:
                c.random_weights(config, Path(weights))
            for batch in () if "inference" in args.skip else (1, 16) if gpu else (1,):
                if gpu:
                    entries = gpu_inference(config, weights, batch, args.precision)
                else:
                    entries = cpu_inference(
                        config, weights, folder, args.precision, "int8" not in args.skip
                    )
                report(f"{config}, inference at batch {batch}", entries, args.rounds)
            if config == PAPER and "training" not in args.skip:
                device, batch, rounds = ("cuda", 4, args.rounds) if gpu else ("cpu", 2, 3)
                entries = training(weights, device, batch, args.precision)
                report(f"{config}, a training step at batch {batch}", entries, rounds)


if __name__ == "__main__":
    main()
