"""The optional runtimes, imported with their telemetry off."""

import logging
import os
import sys
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from ..errors import InputError

#: What to install for each optional package, as its extra in pyproject.toml does.
EXTRAS = {
    "onnx": "onnx onnxruntime",
    "onnxruntime": "onnx onnxruntime",
    "openvino": "onnx openvino",
    "nncf": "onnx openvino nncf",
}


def installed(*packages: str) -> bool:
    """Imports nothing."""
    return all(find_spec(name) for name in packages)


def import_extra(package: str) -> Any:
    """One of ``EXTRAS``, or an error that says how to get it."""
    if not installed(package):
        raise InputError(f"This needs {package}. Install it with: pip install {EXTRAS[package]}")
    # These report to their makers from the moment of import, and stay in the process.
    if package == "onnxruntime":
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    elif package in ("openvino", "nncf"):  # both fall back on a stub
        sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]
    if package == "nncf":  # it imports this module, which warns where there is no CUDA
        logging.getLogger("torch.utils.cpp_extension").setLevel(logging.ERROR)
    return import_module(package)
