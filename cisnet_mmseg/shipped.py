"""The configs that come with the package."""

from pathlib import Path

from cisnet_core.errors import InputError

_PACKAGE = Path(__file__).parent
#: Inside an installed wheel, and beside the package in a checkout.
CONFIGS = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"


def find_config(name: str) -> Path:
    """A config file by its path, or a shipped one by its name."""
    if Path(name).is_file():
        return Path(name)
    for path in CONFIGS.rglob("*.py"):
        if name in (path.stem, path.name) and "_base_" not in path.parts:
            return path
    raise InputError(f"There is no config {name}. Give a file, or the name of one in {CONFIGS}.")
