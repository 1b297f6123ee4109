"""Exported files: what they promise, and the two runtimes that read them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

import cv2
import numpy as np
from PIL import Image

from ..errors import InputError
from ..parallel import usable_cores
from ..zoo.formats import FORMAT_KEY, FORMATS, check_format
from .extras import import_extra

EXPORT_SUFFIXES = (".onnx", ".xml")
#: (N, H, W, 3) uint8 RGB images to (N, H, W) logits.
Forward = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Resize:
    """How an image is stretched to the network's size."""

    height: int
    width: int
    method: str

    METHODS: ClassVar[dict[str, Any]] = {
        "cv2-bilinear": cv2.INTER_LINEAR,
        "cv2-bicubic": cv2.INTER_CUBIC,
        "cv2-area": cv2.INTER_AREA,
        "pillow-bilinear": Image.Resampling.BILINEAR,
        "pillow-bicubic": Image.Resampling.BICUBIC,
    }

    def __call__(self, rgb: np.ndarray) -> np.ndarray:
        size, method = (self.width, self.height), self.METHODS[self.method]
        if self.method.startswith("cv2"):
            return cv2.resize(rgb, size, interpolation=method)
        return np.array(Image.fromarray(rgb).resize(size, method))


@dataclass(frozen=True)
class Contract:
    """The metadata of an exported file."""

    resize: Resize
    threshold: float
    precision: str  #: "float32", or "auto" where bfloat16 may be used

    def to_metadata(self) -> dict[str, str]:
        return {
            FORMAT_KEY: str(FORMATS["export"]),
            "input_height": str(self.resize.height),
            "input_width": str(self.resize.width),
            "resize": self.resize.method,
            "threshold": str(self.threshold),
            "precision": self.precision,
        }

    @classmethod
    def from_metadata(cls, values: Mapping[str, str], path: Path) -> "Contract":
        if FORMAT_KEY not in values:
            raise InputError(f"{path} has no metadata of ours. Make it with `cisnet export`.")
        check_format("export", values, path)
        resize = Resize(int(values["input_height"]), int(values["input_width"]), values["resize"])
        return cls(resize, float(values["threshold"]), values["precision"])


class ExportedNetwork:
    """An ONNX or OpenVINO file on the CPU, for ``batch`` images at a time."""

    def __init__(
        self,
        path: Path,
        runtime: str,
        precision: str | None = None,
        batch: int = 1,
        compiled_cache: Path | None = None,
    ) -> None:
        if not path.is_file():
            raise InputError(f"There is no file {path}. `cisnet export` writes one.")
        if runtime == "torch" or (runtime, path.suffix) == ("onnxruntime", ".xml"):
            raise InputError(f"{runtime} cannot run {path}. Leave the runtime out.")
        self.runtime = runtime
        library = import_extra(runtime)
        try:
            if runtime == "onnxruntime":
                self.contract, self.forward = _open_onnxruntime(library, path)
            else:
                self.contract, self.forward = _open_openvino(
                    library, path, precision, batch, compiled_cache
                )
        except InputError:
            raise
        except Exception as error:  # each runtime has its own classes
            cause = str(error).strip().rpartition("\n")[2]
            raise InputError(
                f"Cannot load {path}: {cause}\nExport it again. An .xml needs its .bin beside it."
            ) from error
        self.threshold = self.contract.threshold

    def prepare(self, rgb: np.ndarray) -> np.ndarray:
        return self.contract.resize(rgb)[None]

    def run(self, prepared: np.ndarray) -> np.ndarray:
        return self.forward(prepared)[0]

    def finish(self, output: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        # The logits are resized, as in a test run. This form of the sigmoid cannot overflow.
        x = cv2.resize(output / 2, (shape[1], shape[0]), interpolation=cv2.INTER_LINEAR)
        np.tanh(x, out=x)
        x += 1
        x /= 2
        return x


def _open_onnxruntime(onnxruntime: Any, path: Path) -> tuple[Contract, Forward]:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # failures are raised too
    options.intra_op_num_threads = usable_cores()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(str(path), options, ["CPUExecutionProvider"])
    contract = Contract.from_metadata(session.get_modelmeta().custom_metadata_map, path)
    return contract, lambda images: session.run(["logits"], {"image": images})[0]


def _open_openvino(
    openvino: Any, path: Path, precision: str | None, batch: int, compiled_cache: Path | None
) -> tuple[Contract, Forward]:
    core = openvino.Core()
    model = core.read_model(path)
    has_metadata = model.has_rt_info("framework")
    found = model.get_rt_info("framework").astype(dict) if has_metadata else {}
    contract = Contract.from_metadata(
        {key: value.astype(str) for key, value in found.items()}, path
    )
    contract = replace(contract, precision=precision or contract.precision)
    model.reshape([batch, contract.resize.height, contract.resize.width, 3])
    native = "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    half = native and contract.precision != "float32"
    settings = {
        "INFERENCE_PRECISION_HINT": "bf16" if half else "f32",
        "INFERENCE_NUM_THREADS": usable_cores(),
        "ENABLE_CPU_PINNING": False,  # decoding and writing share the cores
    }
    if compiled_cache:
        settings["CACHE_DIR"] = str(compiled_cache)
    request = core.compile_model(model, "CPU", settings).create_infer_request()
    return contract, lambda images: request.infer([images])["logits"]
