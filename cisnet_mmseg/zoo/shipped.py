"""The configs and trained models that come with the package."""

import re
from pathlib import Path, PureWindowsPath

from ..errors import ModelError
from ..io import StrPath

PLUGIN = Path(__file__).parents[1]
#: Inside an installed wheel, and beside the package in a checkout.
CONFIGS = PLUGIN / "configs" if (PLUGIN / "configs").is_dir() else PLUGIN.parent / "configs"
#: Each trained model's config.
MODELS = {
    "small": "cisnet_dinov2-s_search-448",
    "base": "cisnet_dinov2-b_search-448",
    "large": "cisnet_dinov2-l_search-448",
}
#: The same networks with one look and no check, which is all that weights from 0.1.0 have.
ONE_LOOK = {"small": "cisnet_dinov2-s_camo-518", "base": "cisnet_dinov2-b_camo-644"}
CLICK_WEIGHTS = PLUGIN / "weights/clicks.safetensors"


def shipped_configs() -> dict[str, Path]:
    """The complete configs, by name."""
    paths = sorted(CONFIGS.rglob("*.py"))
    return {path.stem: path for path in paths if "_base_" not in path.relative_to(CONFIGS).parts}


def find_config(name: StrPath) -> Path:
    """Finds a config file by its path, or a shipped one by its own name or its model's.

    Example: ``init_model(find_config("small"), find_checkpoint("small"))``
    """
    if name not in MODELS and (path := Path(name).expanduser()).is_file():
        return path
    if found := shipped_configs().get(MODELS.get(str(name), str(name).removesuffix(".py"))):
        return found
    raise ModelError(
        f"There is no config or model {name}. Give a file, a work folder, or a name from "
        "`cisnet config`."
    )


def find_checkpoint(name: StrPath | None, config: StrPath = "") -> str:
    """Finds weights: a file, a URL, a work folder's latest checkpoint or a shipped model's file.

    With no ``name`` they are those that come with ``config``. Example: ``find_checkpoint("mine")``
    """
    if name is None:
        owners = (
            m
            for m, known in [*MODELS.items(), *ONE_LOOK.items()]
            if find_config(known).samefile(find_config(config))
        )
        if not (name := next(owners, None)):
            raise ModelError(
                f"No trained weights come with {config}. Name a checkpoint, or use one of the "
                f"trained models: {', '.join(MODELS)}."
            )
    if name in MODELS:
        return str(PLUGIN / "weights" / f"{name}.safetensors")
    if "://" in str(name):
        return str(name)
    path = Path(name).expanduser()
    found = latest_checkpoint(path) if path.is_dir() else path
    if not found or not found.is_file():
        where = "in " if path.is_dir() else ""
        raise ModelError(
            f"There is no checkpoint {where}{name}. Training writes them to its work folder."
        )
    return str(found)


def latest_checkpoint(folder: Path) -> Path | None:
    """The checkpoint that a run wrote last into ``folder``, wherever that has been moved since."""
    if (pointer := folder / "last_checkpoint").is_file():
        # It may hold a path of any system, and only the name is used.
        name = PureWindowsPath(pointer.read_text("utf-8", "replace").strip()).name
        if (folder / name).is_file():
            return folder / name
    steps = {
        path: re.fullmatch(r"(?:epoch|iter)_(\d+)", path.stem) for path in folder.glob("*.pth")
    }
    return max(((int(step[1]), path) for path, step in steps.items() if step), default=(0, None))[1]


def model_title(name: StrPath) -> str:
    """What a table calls the model of a config, a work folder or a file of weights."""
    return re.sub(r"\.(py|pth|safetensors)$", "", Path(name).name)
