"""Where a run's images and masks are, in place of what its config says."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..io import StrPath

LOADERS = ("train_dataloader", "val_dataloader", "test_dataloader")


@dataclass(frozen=True)
class DataOptions:
    """The data flags of ``cisnet train`` and ``cisnet test``.

    Args:
        root: The folder under which the named data sets lie.
        images: Your own images, in place of the named data sets.
        masks: Their masks, under the same names.
        exclude: The names of images to leave out.
    """

    root: StrPath | None = None
    images: StrPath | None = None
    masks: StrPath | None = None
    exclude: Sequence[str] = ()

    def __post_init__(self) -> None:
        if bool(self.images) != bool(self.masks):
            raise InputError("--images and --masks go together. Give both.")

    def apply(self, cfg: Any) -> None:
        """Writes them into each of the config's data sets."""
        for dataset in datasets(cfg):
            if self.root:
                dataset.data_root = str(self.root)
            if self.images and self.masks:
                dataset.update(images=_absolute(self.images), masks=_absolute(self.masks))
            if self.exclude:
                dataset.exclude = self.exclude


def _absolute(path: StrPath) -> str:
    return str(Path(path).expanduser().absolute())


def datasets(cfg: Any, loaders: tuple[str, ...] = LOADERS) -> Iterator[Any]:
    """The configs of the loaders' data sets, inside any wrappers."""
    stack = [cfg[loader].dataset for loader in loaders if cfg.get(loader)]
    while stack:
        dataset = stack.pop()
        if inner := dataset.get("datasets") or ([dataset.dataset] if "dataset" in dataset else []):
            stack += inner
        else:
            yield dataset
