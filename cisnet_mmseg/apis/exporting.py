"""Writes ONNX and OpenVINO files, and holds them to PyTorch's output before they appear."""

import logging
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..data.synthetic import scene
from ..errors import InputError
from ..inference.exported import EXPORT_SUFFIXES, Contract, ExportedNetwork
from ..inference.extras import import_extra
from ..inference.source import ModelSource
from ..io.atomic import PARTIAL
from ..io.images import read_image
from ..models.blocks.layers import up
from ..models.losses.base import foreground_logit
from ..models.probability import threshold_of

#: The most by which a logit may differ from PyTorch's, for each unit of the largest one.
FLOAT_TOLERANCE = 2e-3
#: The most by which an int8 file's probabilities may differ from PyTorch's, on average.
INT8_TOLERANCE = 0.02
#: The inputs of matrix products this wide, as in DINOv2-B, have outliers that int8 cannot hold.
TOO_WIDE = 3072
#: torch 2.9 made another exporter the default. It takes several times as long, and 2.1 lacks it.
TRACING_EXPORTER: dict[str, Any] = dict(dynamo=False) if torch.__version__ >= "2.5" else {}


class Graph(nn.Module):
    """From (N, H, W, 3) uint8 RGB images to (N, H, W) probabilities and logits."""

    def __init__(self, model: Any, takes_rgb: bool = True) -> None:
        super().__init__()
        self.model = model
        self.takes_rgb = takes_rgb

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        x = image.float().permute(0, 3, 1, 2)
        if not self.takes_rgb:
            x = x.flip(1)
        if hasattr(preprocessor := self.model.data_preprocessor, "mean"):
            x = (x - preprocessor.mean) / preprocessor.std
        logits = up(foreground_logit(self.model(x, mode="tensor")), x)[:, 0]
        return logits.sigmoid(), logits


def export(source: ModelSource, path: Path, calibration: Sequence[str] = ()) -> float:
    """Writes ``.onnx``, or OpenVINO's ``.xml`` and ``.bin``: in int8 if ``calibration`` has images.

    Returns the difference from PyTorch's probabilities: the largest, or for int8 the mean.
    """
    if path.suffix not in EXPORT_SUFFIXES or (calibration and path.suffix != ".xml"):
        raise InputError(f"Cannot write {path}. Use .onnx, or .xml for OpenVINO and for int8.")
    source.contract(0.5)  # refuses before anything is loaded
    runtime = "onnxruntime" if path.suffix == ".onnx" else "openvino"
    for package in ("onnx", runtime, *(["nncf"] if calibration else [])):
        import_extra(package)
    model = source.load("cpu", precision="float32", compiled=False)
    settings = source.cfg.model.get("data_preprocessor") or {}
    graph = Graph(model, bool(settings.get("bgr_to_rgb") or settings.get("rgb_to_bgr"))).eval()
    contract = source.contract(threshold_of(model.decode_head))

    images = [contract.resize(read_image(file)) for file in calibration]
    rng = np.random.default_rng(0)
    samples = images[:4] or [contract.resize(scene(rng, 192, 256)[0]) for _ in range(2)]
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=PARTIAL, dir=path.parent) as folder:
        draft = Path(folder, path.name)
        try:
            _write_onnx(graph, contract, samples[0], draft.with_suffix(".onnx"))
            if runtime == "openvino":
                _write_openvino(draft.with_suffix(".onnx"), images, draft)
        except RuntimeError as error:
            raise InputError(
                f"{source.cfg.filename} cannot be exported: {str(error)[:300]}\n"
                "Use the torch runtime."
            ) from error
        difference = _compare(graph, draft, runtime, np.stack(samples), bool(images))
        for suffix in (".onnx",) if runtime == "onnxruntime" else (".bin", ".xml"):
            draft.with_suffix(suffix).replace(path.with_suffix(suffix))
    return difference


def _write_onnx(graph: Graph, contract: Contract, sample: np.ndarray, path: Path) -> None:
    names = ["image", "probability", "logits"]
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")  # about shapes that are fixed here; the result is checked
        torch.onnx.export(
            graph,
            (torch.from_numpy(sample[None]),),
            str(path),
            input_names=names[:1],
            output_names=names[1:],
            dynamic_axes={name: {0: "batch"} for name in names},
            opset_version=17,
            **TRACING_EXPORTER,
        )
    onnx = import_extra("onnx")
    model = onnx.load(path)
    onnx.helper.set_model_props(model, contract.to_metadata())
    onnx.save(model, path)


def _write_openvino(onnx_file: Path, calibration: list[np.ndarray], path: Path) -> None:
    openvino = import_extra("openvino")
    model = openvino.Core().read_model(onnx_file)
    if calibration:
        nncf = import_extra("nncf")
        nncf.set_log_level(logging.ERROR)
        # NNCF 3.5 renamed it, and does not install on Python 3.10.
        scope = nncf.Scope if hasattr(nncf, "Scope") else nncf.IgnoredScope
        model = nncf.quantize(
            model,
            nncf.Dataset(calibration, lambda image: image[None]),
            subset_size=len(calibration),
            model_type=nncf.ModelType.TRANSFORMER,
            ignored_scope=scope(_not_in_int8(model), validate=False),
        )
    openvino.save_model(model, path, compress_to_fp16=False)


def _not_in_int8(model: Any) -> list[str]:
    """The widest layers, and all but the backbone: a head's products magnify the rounding."""
    return [
        op.get_friendly_name()
        for op in model.get_ops()
        if not op.get_friendly_name().startswith("/model/backbone/")
        or (op.get_type_name() == "MatMul" and _fan_in(op) >= TOO_WIDE)
    ]


def _fan_in(product: Any) -> int:
    shape = list(product.input(1).get_partial_shape())
    return shape[0].get_max_length() if len(shape) == 2 else 0


def _compare(graph: Graph, path: Path, runtime: str, images: np.ndarray, int8: bool) -> float:
    # The batch has another size than the traced one, which shows that it is free.
    network = ExportedNetwork(path, runtime, "float32", batch=len(images))
    found = torch.from_numpy(network.forward(images))
    with torch.no_grad():
        probability, logits = graph(torch.from_numpy(images))
    gap = (found.sigmoid() - probability).abs()
    if int8:
        close = gap.mean() <= INT8_TOLERANCE
    else:
        close = (found - logits).abs().max() <= FLOAT_TOLERANCE * logits.abs().max().clamp_min(1)
    if not close:
        remedy = (
            "Calibrate on more images, or leave int8 out." if int8 else "Use the torch runtime."
        )
        raise InputError(
            f"The export differs from PyTorch by {gap.mean():.2g} on average and {gap.max():.2g} "
            f"at most, so it was not written. {remedy}"
        )
    return float(gap.mean() if int8 else gap.max())
