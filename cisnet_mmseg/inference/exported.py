"""Exported files: their metadata, and the two runtimes that read them without torch."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError, ModelError
from ..parallel import default_threads
from ..zoo.description import Description
from ..zoo.formats import DESCRIPTION_KEY, FORMAT_KEY, FORMATS, check_format
from .extras import import_extra
from .network import LoadedModel, Look, Network, Resize, to_looks

EXPORT_SUFFIXES = (".onnx", ".xml")
#: The suffix of a model that OpenVINO has compiled. Only the cache of conversions holds these.
COMPILED = ".compiled"
#: The outputs that make up a look. Only a model with a check has the second.
LOOK_OUTPUTS = ("logits", "presence")


@dataclass(frozen=True)
class ExportMetadata:
    """What an exported file tells its reader."""

    resize: Resize
    threshold: float
    precision: str  #: "float32", or "auto" where bfloat16 may be used. Compiling settles it.
    description: Description | None

    def to_strings(self) -> dict[str, str]:
        return {
            FORMAT_KEY: str(FORMATS["export"]),
            "input_height": str(self.resize.height),
            "input_width": str(self.resize.width),
            "resize": self.resize.method,
            "threshold": str(self.threshold),
            "precision": self.precision,
        } | ({DESCRIPTION_KEY: self.description.to_json()} if self.description else {})

    @classmethod
    def from_strings(cls, values: Mapping[str, str], path: Path) -> "ExportMetadata":
        if FORMAT_KEY not in values:
            raise ModelError(f"{path} has no metadata of ours. Make it with `cisnet export`.")
        check_format("export", values, path)
        resize = Resize(int(values["input_height"]), int(values["input_width"]), values["resize"])
        text = values.get(DESCRIPTION_KEY)
        description = Description.from_json(text, path) if text else None
        return cls(resize, float(values["threshold"]), values["precision"], description)

    def with_network(self, network: Network, runtime: str, number_format: str) -> LoadedModel:
        setting = f"the CPU in {number_format}"
        return LoadedModel(network, runtime, setting, self.resize, self.threshold, self.description)


def open_export(
    path: Path,
    runtime: str,
    precision: str | None = None,
    threads: int | None = None,
    batch: int = 1,
) -> LoadedModel:
    """Loads an ONNX or OpenVINO file on the CPU. OpenVINO runs ``batch`` images at a time."""
    if not path.is_file():
        raise ModelError(f"There is no file {path}. `cisnet export` writes one.")
    if runtime == "torch" or (runtime, path.suffix) == ("onnxruntime", ".xml"):
        raise ModelError(f"{runtime} cannot run {path}. Leave the runtime out.")
    threads = threads or default_threads()
    try:
        if runtime == "onnxruntime":
            return _in_onnxruntime(path, threads)
        return _in_openvino(path, precision, threads, batch)
    except (InputError, ImportError, MemoryError):
        raise
    except Exception as error:  # each runtime has its own classes
        cause = str(error).strip().rpartition("\n")[2]
        raise ModelError(
            f"Cannot load {path}: {cause}\nExport it again. An .xml needs its .bin beside it."
        ) from error


def _in_onnxruntime(path: Path, threads: int) -> LoadedModel:
    onnxruntime = import_extra("onnxruntime")
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # failures are raised too
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(str(path), options, ["CPUExecutionProvider"])
    about = ExportMetadata.from_strings(session.get_modelmeta().custom_metadata_map, path)

    names = [x.name for x in session.get_outputs() if x.name in LOOK_OUTPUTS]

    def network(images: np.ndarray) -> list[Look]:
        return to_looks(session.run(names, {"image": images}))

    return about.with_network(network, "onnxruntime", "float32")


def compile_export(xml: Path, path: Path, precision: str | None) -> None:
    """Stores an OpenVINO file as it is compiled for this CPU, which then opens much faster."""
    compiled, about = _compile(xml, precision, {}, 1)
    with path.open("wb") as file:
        file.write(f"{json.dumps(about.to_strings())}\n".encode())
        file.write(compiled.export_model().getbuffer())


def compiled_for() -> list[object]:
    """What :func:`compile_export`'s files depend on, besides the model."""
    openvino = import_extra("openvino")
    core, names = openvino.Core(), ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")
    return [openvino.__version__, *(core.get_property("CPU", name) for name in names)]


def _compile(
    path: Path, precision: str | None, settings: dict[str, Any], batch: int
) -> tuple[Any, ExportMetadata]:
    core = import_extra("openvino").Core()
    model = core.read_model(path)
    found = model.get_rt_info("framework").astype(dict) if model.has_rt_info("framework") else {}
    about = ExportMetadata.from_strings({key: x.astype(str) for key, x in found.items()}, path)
    # A fixed shape is faster than a free one, and a CPU gains nothing from larger batches.
    model.reshape([batch, about.resize.height, about.resize.width, 3])
    native = "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    half = native and (precision or about.precision) != "float32"
    about = replace(about, precision="bfloat16" if half else "float32")
    return core.compile_model(model, "CPU", settings | _number_format(about)), about


def _number_format(about: ExportMetadata) -> dict[str, Any]:
    return {"INFERENCE_PRECISION_HINT": "bf16" if about.precision == "bfloat16" else "f32"}


def _in_openvino(path: Path, precision: str | None, threads: int, batch: int) -> LoadedModel:
    # Threads are not pinned, because decoding and writing share the cores.
    settings = {"INFERENCE_NUM_THREADS": threads, "ENABLE_CPU_PINNING": False}
    if path.suffix == COMPILED:
        with path.open("rb") as file:
            about = ExportMetadata.from_strings(json.loads(file.readline()), path)
            core = import_extra("openvino").Core()
            compiled = core.import_model(file.read(), "CPU", settings | _number_format(about))
    else:
        compiled, about = _compile(path, precision, settings, batch)
    request = compiled.create_infer_request()
    names = [name for name in LOOK_OUTPUTS if any(name in x.names for x in compiled.outputs)]

    def network(images: np.ndarray) -> list[Look]:
        results = (request.infer([part]) for part in np.split(images, len(images) // batch))
        return [look for result in results for look in to_looks([result[x] for x in names])]

    return about.with_network(network, "openvino", about.precision)
