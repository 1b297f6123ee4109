"""Registers the plugin's components in MMSegmentation."""

import contextlib
import io
import warnings
from importlib import import_module, metadata

from .errors import InputError
from .process import importing

#: OpenMMLab's distributions of each library. OneDL's has the first's name after "onedl-".
_STACK = (
    ("mmengine", "mmengine-lite"),
    ("mmcv", "mmcv-lite"),
    ("mmsegmentation",),
    ("mmpretrain",),
)


def check_one_stack() -> None:
    """Two distributions of a library in one folder have overwritten each other's files."""

    def places(name: str) -> set[str]:
        return {str(found.locate_file("")) for found in metadata.distributions(name=name)}

    pairs = [(name, f"onedl-{names[0]}") for names in _STACK for name in names]
    if clashes := [" ".join(pair) for pair in pairs if places(pair[0]) & places(pair[1])]:
        raise InputError(
            "Two MM stacks are installed over each other. Remove both with\n"
            f"  pip uninstall {' '.join(clashes)}\n"
            "then install cisnet-mmseg again, or put OpenMMLab's releases back."
        )


def register() -> None:
    """Imports every module that registers a component.

    A program may be in the middle of importing one of them. So each plugin sub-package imports
    ``mmseg`` before anything else, and they take names from each other's defining modules.
    """
    check_one_stack()
    with importing():
        # The OneDL releases announce, on import, optional parts that nothing here uses.
        with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
            warnings.filterwarnings("ignore", "Fail to import ``MultiScaleDeformableAttention``")
            for name in ("mmseg.datasets", "mmseg.models"):
                import_module(name)
        for name in (".models", ".datasets", ".evaluation", ".engine"):
            import_module(name, __package__)
