"""Writes ONNX and OpenVINO files, and holds them to PyTorch's output before they appear."""

import errno
import re
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..data.synthetic import scene
from ..errors import InputError, NotExportableError, storage_faults
from ..inference.exported import (
    EXPORT_SUFFIXES,
    LOOK_OUTPUTS,
    ExportMetadata,
    open_export,
)
from ..inference.extras import import_extra
from ..inference.network import Resize
from ..io import StrPath
from ..io.atomic import PARTIAL
from ..io.folders import list_pictures
from ..io.images import read_image
from ..io.outputs import check_named
from ..models.blocks.layers import up
from ..models.losses.base import foreground_logit
from ..zoo.formats import FORMAT_KEY
from ..zoo.source import ModelSource
from .int8 import quantise
from .load import TorchModel, building, load_model

#: The most by which a logit may differ from PyTorch's, for each unit of the largest one.
FLOAT_TOLERANCE = 2e-3
#: The most by which an int8 file's probabilities may differ from PyTorch's, on average.
INT8_TOLERANCE = 0.02
LIBRARIES = {"cisnet_mmseg", "mmcv", "mmengine", "mmpretrain", "mmseg", "timm", "torch"}
#: torch 2.9 made another exporter the default. It takes several times as long, and 2.1 lacks it.
TRACING_EXPORTER: dict[str, Any] = dict(dynamo=False) if torch.__version__ >= "2.5" else {}


class Graph(nn.Module):
    """From (N, H, W, 3) uint8 RGB images to (N, H, W) probabilities, logits and any presence."""

    def __init__(self, model: Any, takes_rgb: bool = True) -> None:
        super().__init__()
        self.model = model
        self.takes_rgb = takes_rgb
        self.checked = bool(getattr(model, "presence_head", None))

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        x = image.float().permute(0, 3, 1, 2)
        if not self.takes_rgb:
            x = x.flip(1)
        if hasattr(preprocessor := self.model.data_preprocessor, "mean"):
            x = (x - preprocessor.mean) / preprocessor.std
        if self.checked:
            logits, *presence = self.model.look(x).unbind(1)
        else:
            logits, presence = up(foreground_logit(self.model(x, mode="tensor")), x)[:, 0], []
        return logits.sigmoid(), logits, *presence


def export(
    out: StrPath,
    model: StrPath | None = None,
    checkpoint: StrPath | None = None,
    *,
    backbone: StrPath | None = None,
    int8: StrPath | None = None,
    samples: int = 32,
    overwrite: bool = False,
) -> float:
    """Writes a model as ``cisnet export`` does: an ``.onnx``, or OpenVINO's ``.xml`` and ``.bin``.

    Returns the difference from PyTorch's probabilities: the largest, or for int8 the mean.
    Example: ``export("mine.onnx", "mine")``

    Args:
        model: With ``checkpoint`` and ``backbone``, as for :class:`Predictor`.
        int8: A folder of photos. The ``.xml`` is quantised, and calibrated on ``samples`` of them.
        overwrite: Also replace a file that is no earlier export.
    """
    path, calibration = Path(out), []
    if path.suffix not in EXPORT_SUFFIXES or (int8 and path.suffix != ".xml"):
        raise InputError(f"Cannot write {path}. Use .onnx, or .xml for OpenVINO and for int8.")
    _check_outputs(path, overwrite)
    if int8:
        found = [paths[0] for paths in list_pictures(Path(int8)).pictures.values()]
        if not found:
            raise InputError(f"{int8} holds no images. Give photos like those to predict on.")
        count = min(samples, len(found))
        calibration = [found[i * len(found) // count] for i in range(count)]
    return write_export(ModelSource.find(model, checkpoint, backbone), path, calibration)


def _check_outputs(path: Path, overwrite: bool) -> None:
    check_named(path, "export", rb"(\x08|<\?xml).*" + FORMAT_KEY.encode(), overwrite)
    if path.suffix == ".xml":
        # The weights have no mark of their own. Those of an earlier export end where it says.
        text = path.read_bytes() if path.is_file() else b""
        spans = re.findall(rb'offset="(\d+)" size="(\d+)"', text)
        size = max((int(offset) + int(size) for offset, size in spans), default=None)
        weights = path.with_suffix(".bin")
        earlier = weights.is_file() and weights.stat().st_size == size
        check_named(weights, "export's weights", None, overwrite or earlier)


def write_export(
    source: ModelSource, path: Path, calibration: Sequence[str] = (), only_our_parts: bool = False
) -> float:
    """The work of :func:`export`. ``only_our_parts`` refuses a model with a program's own code."""
    runtime = "onnxruntime" if path.suffix == ".onnx" else "openvino"
    for package in ("onnx", runtime, *(["nncf"] if calibration else [])):
        import_extra(package)
    model = load_model(source, "cpu", precision="float32", compiled=False)
    about, name = _metadata(model, source), source.config or source.weights
    packages = {type(part).__module__.partition(".")[0] for part in model.segmentor.modules()}
    if only_our_parts and not packages <= LIBRARIES:
        raise NotExportableError(f"{name} has parts whose code may change, so it stays in torch.")
    settings = model.description.model.get("data_preprocessor") or {}
    takes_rgb = bool(settings.get("bgr_to_rgb") or settings.get("rgb_to_bgr"))
    graph = Graph(model.segmentor, takes_rgb).eval()

    images = [about.resize(read_image(file)) for file in calibration]
    rng = np.random.default_rng(0)
    samples = images[:4] or [about.resize(scene(rng, 192, 256)[0]) for _ in range(2)]
    with building(), storage_faults(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=PARTIAL, dir=path.parent) as folder:
            draft = Path(folder, path.name)
            try:
                _write_onnx(graph, about, samples[0], draft.with_suffix(".onnx"))
                if runtime == "openvino":
                    _write_openvino(draft.with_suffix(".onnx"), images, draft)
            except RuntimeError as error:
                raise NotExportableError(
                    f"{name} cannot be exported: {str(error)[:300]}\nUse the torch runtime."
                ) from error
            difference = _compare(graph, draft, runtime, np.stack(samples), bool(images))
            for suffix in (".onnx",) if runtime == "onnxruntime" else (".bin", ".xml"):
                draft.with_suffix(suffix).replace(path.with_suffix(suffix))
    return difference


def _metadata(model: TorchModel, source: ModelSource) -> ExportMetadata:
    """Only a model whose test stretches the image to one size, and no more, can be exported."""
    (first, *rest), settings = model.description.preprocessing, model.description.model
    if (
        not (resize := Resize.of_step(first))
        or [step["type"] for step in rest] != ["PackSegInputs"]
        or settings["test_cfg"].get("mode", "whole") != "whole"
        or (settings.get("data_preprocessor") or {}).get("test_cfg")
        or model.segmentor.align_corners
    ):
        raise NotExportableError(
            f"{source.config or source.weights} cannot be exported: its test must stretch the "
            "whole image to one size (Resize with keep_ratio=False, mode='whole').\n"
            "Use the torch runtime."
        )
    exact = settings["type"] != "CODSegmentor" or settings.get("precision") == "float32"
    precision = "float32" if exact else "auto"
    return ExportMetadata(resize, model.description.threshold, precision, model.description)


def _write_onnx(graph: Graph, about: ExportMetadata, sample: np.ndarray, path: Path) -> None:
    names = ["image", "probability", *LOOK_OUTPUTS[: 1 + graph.checked]]
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")  # about shapes that are fixed here; the result is checked
        torch.onnx.export(
            graph,
            (torch.from_numpy(sample[None]),),
            str(path),  # for a model as big as `large`, torch puts the tensors in files beside it
            input_names=names[:1],
            output_names=names[1:],
            dynamic_axes={name: {0: "batch"} for name in names},
            opset_version=17,
            **TRACING_EXPORTER,
        )
    onnx = import_extra("onnx")
    model = onnx.load(path)
    onnx.helper.set_model_props(model, about.to_strings())
    onnx.save(model, path)


def _write_openvino(onnx_file: Path, calibration: list[np.ndarray], path: Path) -> None:
    openvino = import_extra("openvino")
    model = openvino.Core().read_model(onnx_file)
    if calibration:
        model = quantise(model, calibration)
    try:
        openvino.save_model(model, path, compress_to_fp16=False)
    except RuntimeError as error:  # it reports a failed write with no error number
        raise OSError(errno.EIO, "OpenVINO could not write the file") from error


def _compare(graph: Graph, path: Path, runtime: str, images: np.ndarray, int8: bool) -> float:
    # The batch has another size than the traced one, which shows that it is free.
    network = open_export(path, runtime, "float32", batch=len(images)).network
    found = torch.from_numpy(np.array([look[: 1 + graph.checked] for look in network(images)]))
    with torch.no_grad():
        logits = torch.stack(graph(torch.from_numpy(images))[1:], dim=1)
    gap = (found.sigmoid() - logits.sigmoid()).abs()
    if int8:
        close = gap.mean() <= INT8_TOLERANCE
    else:
        close = (found - logits).abs().max() <= FLOAT_TOLERANCE * logits.abs().max().clamp_min(1)
    if not close:
        remedy = (
            "Calibrate on more images, or leave int8 out." if int8 else "Use the torch runtime."
        )
        raise NotExportableError(
            f"The export differs from PyTorch by {gap.mean():.2g} on average and {gap.max():.2g} "
            f"at most, so it was not written.\n{remedy}"
        )
    return float(gap.mean() if int8 else gap.max())
