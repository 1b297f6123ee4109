"""Chooses a model's runtime, by the arguments, the model and what is installed."""

import logging
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from ..errors import NotExportableError
from ..io import StrPath
from ..process import importing
from ..zoo.source import ModelSource
from .conversions import conversion_key, converted
from .editor import ClickNetwork
from .exported import compile_export, open_export
from .extras import installed
from .network import LoadedModel

RUNTIMES = ("torch", "onnxruntime", "openvino")

#: What a container shows of an NVIDIA, AMD or WSL GPU, even without the driver's programs.
_GPU_FILES = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")

_log = logging.getLogger(__name__)


def open_file(
    path: Path, runtime: str | None, precision: str | None, threads: int | None
) -> LoadedModel:
    """Loads an exported file, by default in the fastest installed runtime that reads it."""
    fastest = "openvino" if path.suffix == ".xml" or installed("openvino") else "onnxruntime"
    return open_export(path, runtime or fastest, precision, threads)


def open_model(
    source: ModelSource, runtime: str | None, device: Any, threads: int | None
) -> LoadedModel:
    """Loads a model in ``runtime``, by default in the fastest one that can run it."""
    if runtime in (None, "torch"):
        device = device or _default_device()
    chosen = runtime or (_fastest_on_a_cpu(source) if str(device) == "cpu" else "torch")
    key = None if chosen == "torch" else conversion_key(source, chosen)
    if chosen != "torch" and (key or runtime):

        def write(path: Path) -> None:
            _log.info("Converting the model for %s. Later uses will not have to wait.", chosen)
            with importing():
                from ..apis.exporting import write_export

            if chosen == "onnxruntime":
                write_export(source, path, only_our_parts=not runtime)
                return
            path.parent.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(dir=path.parent) as folder:
                write_export(source, xml := Path(folder, "model.xml"), only_our_parts=not runtime)
                compile_export(xml, path, source.precision)

        try:
            with converted(key, chosen, write) as path:
                return open_export(path, chosen, source.precision, threads)
        except NotExportableError as error:
            if runtime:
                raise
            _log.info("%s", str(error).partition("\n")[0])
    with importing():
        from ..apis.torch_network import open_in_torch

    return open_in_torch(source, device, threads)


def open_click_network(device: Any, backbone: StrPath | None, threads: int | None) -> ClickNetwork:
    """Loads the editor's network, which runs in torch."""
    with importing():
        from ..apis.click_network import TorchClickNetwork

    return TorchClickNetwork(device, backbone, threads)


def _fastest_on_a_cpu(source: ModelSource) -> str:
    if installed("onnx", "openvino"):
        return "openvino"
    if installed("onnx", "onnxruntime"):
        # ONNX Runtime has no bfloat16, so it beats only a torch that has none either.
        if source.precision == "float32":
            return "onnxruntime"
        with importing():
            from ..devices import choose_device, has_native_bfloat16

        return "torch" if has_native_bfloat16(choose_device("cpu")) else "onnxruntime"
    return "torch"


def _default_device() -> Any:
    """With no GPU driver torch need not be asked, and importing it takes longer than a photo."""
    if not any(map(shutil.which, ("nvidia-smi", "rocm-smi"))) and not any(
        map(os.path.exists, _GPU_FILES)
    ):
        return "cpu"
    with importing():
        from ..devices import choose_device

    return choose_device(None)
