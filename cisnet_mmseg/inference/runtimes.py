"""Which runtime a job gets."""

import contextlib
import shutil
import tempfile
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..process import importing
from .exported import ExportedNetwork
from .extras import installed
from .network import Network
from .source import ModelSource

RUNTIMES = ("torch", "onnxruntime", "openvino")
#: From about this many images on, a conversion costs less time than it saves.
WORTH_CONVERTING = 200
#: How many conversions the cache keeps.
KEPT = 4

_FILES = {"onnxruntime": "model.onnx", "openvino": "model.xml"}


def open_file(path: Path, runtime: str | None, precision: str | None) -> Network:
    """An exported file, by default in the fastest installed runtime that reads it."""
    fastest = "openvino" if path.suffix == ".xml" or installed("openvino") else "onnxruntime"
    return ExportedNetwork(path, runtime or fastest, precision)


def open_model(source: ModelSource, runtime: str | None, device: Any) -> Network:
    """A model in ``runtime``. By default in OpenVINO if it was converted before, else in torch."""
    if runtime in _FILES:
        return _converted(source, runtime)
    if not runtime and installed("openvino") and _on_cpu(device):
        folder = source.conversion
        if folder and (folder / _FILES["openvino"]).is_file():
            return _converted(source, "openvino")
    with importing():
        from ..apis.torch_network import TorchNetwork

    return TorchNetwork(source, device)


def for_many(source: ModelSource, network: Any) -> Network:
    """The fastest runtime for a long job, in place of the default ``network``."""
    if network.runtime != "torch" or network.device.type != "cpu" or not source.conversion:
        return network
    # Nobody asked for a conversion, so a model that does not convert is no error.
    with contextlib.suppress(InputError, OSError):
        if installed("onnx", "openvino"):
            return _converted(source, "openvino")
        if installed("onnx", "onnxruntime") and network.in_float32:  # it has no bfloat16
            return _converted(source, "onnxruntime")
    return network


def _on_cpu(device: Any) -> bool:
    """Whether torch would run on the CPU. Importing it to ask takes longer than a photo does."""
    if device or not any(map(shutil.which, ("nvidia-smi", "rocm-smi"))):
        return str(device or "cpu") == "cpu"
    import torch

    return not torch.cuda.is_available()


def _converted(source: ModelSource, runtime: str) -> Network:
    if not (folder := source.conversion):
        from ..apis.exporting import export

        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
            export(source, Path(name, _FILES[runtime]))
            return ExportedNetwork(Path(name, _FILES[runtime]), runtime)
    if not (path := folder / _FILES[runtime]).is_file():
        from ..apis.exporting import export

        export(source, path)
        others = [other for other in folder.parent.glob("?" * len(folder.name)) if other != folder]
        for other in sorted(others, key=lambda other: -other.stat().st_mtime)[KEPT - 1 :]:
            shutil.rmtree(other, ignore_errors=True)
    try:
        return ExportedNetwork(path, runtime)
    except InputError as error:
        raise InputError(f"{error}\nDelete {folder}, and it will be made anew.") from error
