"""The optional runtimes, imported with their telemetry off."""

import logging
import os
import sys
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from ..errors import InputError

#: The extra that brings each package.
EXTRAS = {"onnx": "onnx", "onnxruntime": "onnx", "openvino": "openvino", "nncf": "int8"}


def installed(*packages: str) -> bool:
    """Imports nothing."""
    return all(find_spec(name) for name in packages)


def import_extra(package: str) -> Any:
    """One of ``EXTRAS``, or an error that says how to get it."""
    if not installed(package):
        raise InputError(
            f"This needs {package}. In the checkout, run: pip install '.[{EXTRAS[package]}]'"
        )
    # Both report to their makers from the moment of import. OpenVINO and NNCF fall back on a stub.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]
    # NNCF imports this module, which warns where there is no CUDA.
    logging.getLogger("torch.utils.cpp_extension").setLevel(logging.ERROR)
    return import_module(package)
