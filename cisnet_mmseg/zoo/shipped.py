"""The configs and trained models that come with the package."""

from pathlib import Path

from ..errors import InputError
from ..io import StrPath

PLUGIN = Path(__file__).parents[1]
#: Inside an installed wheel, and beside the package in a checkout.
CONFIGS = PLUGIN / "configs" if (PLUGIN / "configs").is_dir() else PLUGIN.parent / "configs"
#: Each trained model's config.
MODELS = {"small": "cisnet_dinov2-s_camo-518", "base": "cisnet_dinov2-b_camo-644"}


def shipped_configs() -> dict[str, Path]:
    """The complete configs, by name."""
    paths = sorted(CONFIGS.rglob("*.py"))
    return {path.stem: path for path in paths if "_base_" not in path.relative_to(CONFIGS).parts}


def find_config(name: StrPath) -> Path:
    """A config file by its path, or a shipped one by its own name or its model's."""
    if name not in MODELS and (path := Path(name).expanduser()).is_file():
        return path
    if found := shipped_configs().get(MODELS.get(str(name), str(name).removesuffix(".py"))):
        return found
    raise InputError(f"There is no config {name}. Give a file, or a name from `cisnet config`.")


def find_checkpoint(name: StrPath | None, config: StrPath = "") -> str:
    """A checkpoint's path or URL, or a shipped model's file: by default that of ``config``."""
    if name is None:
        owners = (m for m in MODELS if find_config(m).samefile(find_config(config)))
        if not (name := next(owners, None)):
            raise InputError(
                f"No trained weights come with {config}. Name a checkpoint, or use one of the "
                f"trained models: {', '.join(MODELS)}."
            )
    if name in MODELS:
        return str(PLUGIN / "weights" / f"{name}.safetensors")
    if "://" in str(name):
        return str(name)
    if not (path := Path(name).expanduser()).is_file():
        raise InputError(f"There is no checkpoint {name}. Training writes them to its work folder.")
    return str(path)
