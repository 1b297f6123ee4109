"""Where a run's images and masks are, in place of what its config says."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..io import StrPath
from ..io.mask_values import MaskValues
from .naming import check_excluded
from .pairs import LabelOptions

LOADERS = ("train_dataloader", "val_dataloader", "test_dataloader")


@dataclass(frozen=True)
class DataOptions:
    """The data flags of ``cisnet train`` and ``cisnet test``.

    Args:
        root: The folder under which the named data sets lie.
        images: Your own images, in place of the named data sets.
        masks: Their labels: a folder of mask images, LabelMe files or YOLO files, or a COCO file.
        exclude: The names of images to leave out.
        empty: A folder of more photos, with no object in them.
        classes: The classes that are object, by name or number. All of them by default.
        object_values: The values or colours that are object in mask images, such as ``[2]``,
            ``["1-20"]`` or ``["red"]``. ``background_values`` and ``ignore_values`` are alike.
        holdout_by: What stays on one side of the split: ``"scene"``, ``"folder"`` or ``"name"``.
        sets: The named data sets to train on, or to test on, in place of the config's.
    """

    root: StrPath | None = None
    images: StrPath | None = None
    masks: StrPath | None = None
    exclude: Sequence[str] = ()
    empty: StrPath | None = None
    classes: Sequence[str | int] = ()
    object_values: Sequence[Any] = ()
    background_values: Sequence[Any] = ()
    ignore_values: Sequence[Any] = ()
    holdout_by: str | None = None
    sets: Sequence[str] = ()

    def __post_init__(self) -> None:
        if bool(self.images) != bool(self.masks):
            raise InputError("--images and --masks go together. Give both.")
        if self.images and self.sets:
            raise InputError("--images takes the place of the named sets. Leave out --sets.")

    @property
    def labels(self) -> LabelOptions:
        """What they say about the labels."""
        values = (self.object_values, self.background_values, self.ignore_values)
        return LabelOptions(
            tuple(as_texts(self.classes)),
            MaskValues(*(tuple(as_texts(given)) for given in values)),  # type: ignore[arg-type]
            Path(self.empty).expanduser() if self.empty else None,
        )

    def apply(self, cfg: Any) -> None:
        """Writes them into each of the config's data sets."""
        places = []
        for dataset in datasets(cfg):
            if self.root:
                dataset.data_root = str(self.root)
                if not self.images and dataset.get("sets"):
                    forget_own_images(dataset)
            if self.images and self.masks:
                if dataset.get("images") not in (None, _absolute(self.images)):
                    dataset.pop("empty", None)  # they went with the other images
                dataset.update(images=_absolute(self.images), masks=_absolute(self.masks))
            if self.empty:
                dataset.empty = _absolute(self.empty)
            for key in (
                "exclude",
                "classes",
                "object_values",
                "background_values",
                "ignore_values",
            ):
                if texts := as_texts(getattr(self, key)):
                    dataset[key] = texts
            if self.holdout_by:
                dataset.holdout_by = self.holdout_by
            own = [dataset[key] for key in ("images", "masks", "empty") if dataset.get(key)]
            places += own or [dataset.get("data_root") or "data"]
        if folders := [path for place in places if (path := Path(place).expanduser()).is_dir()]:
            check_excluded(as_texts(self.exclude), folders)


def forget_own_images(dataset: Any) -> None:
    """A dumped config keeps its run's own images, which would win over any named data set."""
    if dataset.pop("images", None):
        for key in ("masks", "empty", "trained_on"):
            dataset.pop(key, None)


def as_texts(given: Any) -> list[str]:
    """Lists a setting's items as text, and a colour among them as ``R,G,B``.

    ``--cfg-options`` gives one name as a string, and a name such as 17 as a number.
    """
    items = given if isinstance(given, list | tuple) else [given]
    return [",".join(map(str, x)) if isinstance(x, list | tuple) else str(x) for x in items]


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


def choose_sets(cfg: Any, loader: str, sets: Sequence[str]) -> None:
    """Makes one loader read these named sets, if any are given."""
    for dataset in datasets(cfg, (loader,)) if sets else ():
        if dataset.type != "CODDataset":
            raise InputError("--sets needs a config whose data set is a CODDataset.")
        forget_own_images(dataset)
        dataset.sets = as_texts(sets)
