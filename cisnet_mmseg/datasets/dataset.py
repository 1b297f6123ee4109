"""One data set class for the benchmarks and for users' own folders."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mmengine.logging import print_log
from mmseg.datasets import BaseSegDataset
from mmseg.registry import DATASETS

from ..data.pairing import pair_folders
from ..data.pairs import Pair, Pairing, Source, describe
from ..data.root import DataRoot
from ..data.splits import digests, hold_out
from ..errors import InputError
from .loading import with_our_readers


@DATASETS.register_module()
class CODDataset(BaseSegDataset):
    """Images with object masks: any number of named sets under ``data_root``, or two folders.

    Each sample's metainfo gains ``set_name`` and ``pair``. Other arguments are
    ``BaseSegDataset``'s.

    Args:
        sets: Names such as ``"CAMO"``.
        split: ``"train"``, ``"val"`` or ``"test"``.
        holdout: The share of the training images that ``train`` leaves out and ``val`` holds.
            For two folders, which have no other test images, ``test`` holds them too.
        images: With ``masks``, two folders to use in place of ``sets``.
        exclude: Names of pairs to leave out.
        trained_on: The entry of that name in a checkpoint's ``dataset_meta``: the digests of the
            images that it learnt from in two folders. Scoring two folders leaves those out.
    """

    METAINFO = dict(classes=("background", "object"), palette=[[0, 0, 0], [255, 64, 64]])  # noqa: RUF012

    def __init__(
        self,
        sets: Sequence[str] = (),
        split: str = "train",
        data_root: str = "data",
        holdout: float = 0.0,
        images: str | None = None,
        masks: str | None = None,
        exclude: Sequence[str] = (),
        trained_on: str = "",
        pipeline: Sequence[Any] = (),
        **kwargs: Any,
    ) -> None:
        if split not in ("train", "val", "test"):
            raise InputError(f"split is {split!r}; use 'train', 'val' or 'test'.")
        if bool(images) != bool(masks) or not (sets or images):
            raise InputError("CODDataset needs `sets`, or both `images` and `masks`.")
        self.sets = list(dict.fromkeys(_as_list(sets)))
        self.split = split
        self.holdout = holdout
        self.source = None
        if images and masks:
            self.source = Source(Path(images).expanduser(), Path(masks).expanduser())
        self.trained_on = set(trained_on.split())
        self.exclude = _as_list(exclude)
        #: Of the training images in two folders, for the checkpoints' ``trained_on``.
        self.digests: list[str] = []
        test_mode = kwargs.setdefault("test_mode", split != "train")
        pipeline = with_our_readers(list(pipeline), test_mode)
        super().__init__(data_root=str(data_root), pipeline=pipeline, **kwargs)

    def load_data_list(self) -> list[dict[str, Any]]:
        found = self._own_pairs(self.source) if self.source else self._named_pairs()
        if not any(found.values()):
            raise InputError(
                f"No image is left for the {self.split} split. Add images, or pass --holdout 0."
            )
        return [
            dict(
                img_path=pair.image,
                seg_map_path=pair.mask,
                mask_orientation=pair.mask_orientation,
                set_name=name,
                pair=pair,
                label_map=None,
                reduce_zero_label=False,
                seg_fields=[],
            )
            for name, pairs in found.items()
            for pair in pairs
        ]

    def _own_pairs(self, source: Source) -> dict[str, list[Pair]]:
        pairing = pair_folders(source, self.exclude)
        pairs = self._take(f"{len(pairing.pairs):,} images in {source.images}", pairing, True)
        if self.split == "train":
            self.digests = digests(pairs)
            return {"own": pairs}
        if self.trained_on:
            found = zip(pairs, digests(pairs), strict=True)
            unseen = [pair for pair, digest in found if digest not in self.trained_on]
            if not unseen:
                return {"trained-on": pairs}
            if seen := len(pairs) - len(unseen):
                print_log(f"Left out the {seen:,} that the model was trained on", "current")
                return {"held-out": unseen}
        return {"held-out" if self.holdout else "own": pairs}

    def _named_pairs(self) -> dict[str, list[Pair]]:
        root = DataRoot(self.data_root)
        split = "train" if self.split == "val" and self.holdout else self.split
        found = {name: root.load(name, split, self.exclude) for name in self.sets}
        present = [name for name in found if found[name]]
        missing = "\n".join(root.expected(name, split) for name in found if not found[name])
        if not present:
            raise InputError(
                f"{missing}\nUnpack the data there, or name its place with --data-root."
            )
        if missing and split == "train":
            raise InputError(
                f"{missing}\nUnpack it there, or train on the sets that you have:\n"
                f"  --cfg-options train_dataloader.dataset.sets={','.join(present)}"
            )
        if missing:
            absent = ", ".join(name for name in found if not found[name])
            print_log(f"Not under {root.path}, so not scored: {absent}", "current", logging.WARNING)
        return {
            name: self._take(part.summary, part.pairing, split == "train")
            for name, part in found.items()
            if part
        }

    def _take(self, summary: str, pairing: Pairing, divisible: bool) -> list[Pair]:
        """Logs what was found and returns this split's part of it."""
        pairs = pairing.checked()
        if self.holdout and divisible:
            kept, held = hold_out(pairs, self.holdout)
            pairs = kept if self.split == "train" else held
            summary += f"; {len(kept):,} for training and {len(held):,} held out"
        for text in [summary, *describe(pairing.notes, most=5)]:
            print_log(text, "current")
        return pairs

    def prepare_data(self, idx: int) -> Any:
        info = self.get_data_info(idx)
        origin = dict(set_name=info["set_name"], pair=info["pair"])
        packed = self.pipeline(info)
        samples = (packed or {}).get("data_samples", [])
        for sample in samples if isinstance(samples, list) else [samples]:  # a list under TTA
            sample.set_metainfo(origin)
        return packed


def _as_list(names: Any) -> list[str]:
    """``--cfg-options`` gives one name as a string, and a name such as 17 as a number."""
    return [str(name) for name in (names if isinstance(names, list | tuple) else [names])]
