"""Camouflaged object detection for MMSegmentation.

Importing this package loads no torch. It registers the plugin's components in MMSegmentation at
once if that is loaded already, and otherwise as soon as it is.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import ImageError, InputError, ModelError, StorageError
from .import_hook import when_imported

if TYPE_CHECKING:
    from .inference.editor import Editor
    from .inference.prediction import Prediction
    from .inference.predictor import Predictor
    from .metrics import score_map
    from .process import tune_process
    from .zoo.shipped import find_checkpoint, find_config
    from .zoo.sizes import set_size

__version__ = "0.2.0"
__all__ = [
    "Editor",
    "ImageError",
    "InputError",
    "ModelError",
    "Prediction",
    "Predictor",
    "StorageError",
    "__version__",
    "find_checkpoint",
    "find_config",
    "score_map",
    "set_size",
    "tune_process",
]

#: The module of each name that is imported at its first use, so that nobody waits for the others.
_MODULES = {
    "Editor": ".inference.editor",
    "Prediction": ".inference.prediction",
    "Predictor": ".inference.predictor",
    "find_checkpoint": ".zoo.shipped",
    "find_config": ".zoo.shipped",
    "score_map": ".metrics",
    "set_size": ".zoo.sizes",
    "tune_process": ".process",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


def _register() -> None:
    import_module(".registration", __name__).register()


when_imported("mmseg", _register)
