"""Reads a config without loading torch."""

import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..errors import ModelError
from ..io import StrPath
from .shipped import CONFIGS, find_config

_READING = threading.RLock()


def read_config(name: StrPath, run_imports: bool = True) -> Any:
    """An mmengine ``Config``, by path or name. ``run_imports`` runs its ``custom_imports``."""
    from mmengine.config import Config

    path = find_config(name)
    try:
        with _finding_packages(Config):
            cfg = Config.fromfile(path, import_custom_modules=False)
    except (SyntaxError, NameError, KeyError, OSError, UnicodeError) as error:
        raise ModelError(
            f"Cannot read the config {path}: {error}\n"
            "It must be a .py file in UTF-8, with no byte-order mark, whose `_base_` files exist."
        ) from error
    if "model" not in cfg:
        raise ModelError(f"{path} has no `model`. Inherit from a config with `_base_ = [FILE]`.")
    if run_imports and own_imports(cfg):
        _import_beside(cfg.custom_imports, path)
    return cfg


def own_imports(cfg: Mapping) -> list[str]:
    """Lists the modules of a user's own that a config imports."""
    names = (cfg.get("custom_imports") or {}).get("imports") or []
    return [x for x in ([names] if isinstance(names, str) else names) if x != "cisnet_mmseg"]


def _import_beside(custom_imports: Mapping, config: Path) -> None:
    """The folders stay on the path, since a data loader's worker may import the modules again."""
    from mmengine.utils import import_modules_from_strings

    folders = dict.fromkeys(str(x.absolute()) for x in (config.parent, Path()))
    sys.path += [folder for folder in folders if folder not in sys.path]
    try:
        import_modules_from_strings(**custom_imports)
    except ImportError as error:
        raise ModelError(
            f"Cannot run the custom_imports of {config}: {error.__context__ or error}\n"
            "Put your modules beside the config or into the current folder, or install them."
        ) from error


@contextmanager
def _finding_packages(config_class: Any) -> Iterator[None]:
    """mmengine knows no ``cisnet_mmseg::``, and looks for ``mmseg::`` under OpenMMLab's name."""

    def find(base: str, file: str) -> tuple[str, str | None]:
        package, _, inside = base.partition("::")
        if package == "cisnet_mmseg":
            return str(CONFIGS / inside), None
        if package == "mmseg" and (spec := find_spec("mmseg")):
            return str(Path(str(spec.origin)).parent / ".mim/configs" / inside), None
        return stock.__func__(base, file)

    with _READING:
        stock = vars(config_class)["_get_cfg_path"]
        config_class._get_cfg_path = staticmethod(find)
        try:
            yield
        finally:
            config_class._get_cfg_path = stock
