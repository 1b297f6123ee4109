"""Reads a config without loading torch."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..errors import ModelError
from ..io import StrPath
from .shipped import find_config


def read_config(name: StrPath, run_imports: bool = True) -> Any:
    """An mmengine ``Config``, by path or name. ``run_imports`` runs its ``custom_imports``."""
    from mmengine.config import Config

    path = find_config(name)
    try:
        with _mmseg_by_its_import_name():
            cfg = Config.fromfile(path, import_custom_modules=run_imports)
    except (SyntaxError, NameError, KeyError, OSError, UnicodeError) as error:
        raise ModelError(
            f"Cannot read the config {path}: {error}\n"
            "It must be a .py file in UTF-8, with no byte-order mark, whose `_base_` files exist."
        ) from error
    if "model" not in cfg:
        raise ModelError(f"{path} has no `model`. Inherit from a config with `_base_ = [FILE]`.")
    return cfg


@contextmanager
def _mmseg_by_its_import_name() -> Iterator[None]:
    """For ``mmseg::`` bases mmengine looks for the distribution "mmsegmentation", not OneDL's."""
    from mmengine.config.utils import MODULE2PACKAGE

    before, MODULE2PACKAGE["mmseg"] = MODULE2PACKAGE["mmseg"], "mmseg"
    try:
        yield
    finally:
        MODULE2PACKAGE["mmseg"] = before
