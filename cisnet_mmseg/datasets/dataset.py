"""One data set class for the benchmarks and for users' own folders."""

import logging
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from mmengine.logging import print_log
from mmseg.datasets import BaseSegDataset
from mmseg.registry import DATASETS

from ..data.layouts import COUNTS
from ..data.options import DataOptions, as_texts
from ..data.pairing import pair_folders
from ..data.pairs import NO_OBJECTS, Pair, Pairing, Source
from ..data.root import DataRoot
from ..data.scenes import bsds500, holds_object
from ..data.splits import HOLDOUT_BY, ONE_SCENE, digests, group_pairs, hold_out, hold_out_own
from ..errors import InputError
from .loading import with_our_readers


@DATASETS.register_module()
class CODDataset(BaseSegDataset):
    """Images with object masks: any number of named sets under ``data_root``, or your own.

    Each sample's metainfo gains ``set_name`` and ``pair``. Other arguments are
    ``BaseSegDataset``'s.

    Args:
        sets: Names such as ``"CAMO"``.
        split: ``"train"``, ``"val"`` or ``"test"``.
        holdout: The share of the training images that ``train`` leaves out and ``val`` holds.
            For your own images, which have no other test images, ``test`` holds them too.
        holdout_by: What stays on one side of that split: an image and its near-copies
            (``"scene"``), whole sub-folders too (``"folder"``), or nothing (``"name"``). The known
            sets are always split by name.
        images: A folder to use in place of ``sets``.
        masks: Its labels: a folder of mask images, LabelMe files or YOLO files, or a COCO file.
        exclude: Names of pairs to leave out. ``SET/NAME`` holds for one of ``sets`` alone.
        empty: A folder of more photos, with no object in them.
        classes: The classes that are object, by name or number. All of them by default.
        object_values: The values or colours that are object in mask images, such as ``[2]``,
            ``["1-20"]`` or ``["red"]``. ``background_values`` and ``ignore_values`` are alike.
        scenes: With named sets, training also takes the photos in ``data_root/BSDS500`` if they are
            there, and each empty one this many times. They teach a ``PresenceHead``.
        trained_on: The entry of that name in a checkpoint's ``dataset_meta``: the digests of the
            own images that it learnt from. Scoring leaves out those and their near-copies.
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
        *,
        holdout_by: str = "scene",
        scenes: int = 0,
        empty: str | None = None,
        classes: Sequence[str | int] = (),
        object_values: Sequence[Any] = (),
        background_values: Sequence[Any] = (),
        ignore_values: Sequence[Any] = (),
        **kwargs: Any,
    ) -> None:
        if split not in ("train", "val", "test"):
            raise InputError(f"split is {split!r}; use 'train', 'val' or 'test'.")
        if bool(images) != bool(masks) or not (sets or images):
            raise InputError("CODDataset needs `sets`, or both `images` and `masks`.")
        if holdout_by not in HOLDOUT_BY:
            raise InputError(f"holdout_by is {holdout_by!r}; use one of {', '.join(HOLDOUT_BY)}.")
        self.sets = list(dict.fromkeys(as_texts(sets)))
        self.split = split
        self.holdout = holdout
        self.holdout_by = holdout_by
        self.scenes = scenes
        self.options = DataOptions(
            empty=empty,
            classes=classes,
            object_values=object_values,
            background_values=background_values,
            ignore_values=ignore_values,
        ).labels
        self.source = None
        if images and masks:
            self.source = Source(
                Path(images).expanduser(), Path(masks).expanduser(), options=self.options
            )
        self.trained_on = set(trained_on.split())
        self.exclude = as_texts(exclude)
        #: Of a user's own training images, for the checkpoints' ``trained_on``.
        self.digests: list[str] = []
        self.pairs: list[Pair] = []
        test_mode = kwargs.setdefault("test_mode", split != "train")
        pipeline = with_our_readers(list(pipeline), test_mode)
        super().__init__(data_root=str(data_root), pipeline=pipeline, **kwargs)

    def load_data_list(self) -> list[dict[str, Any]]:
        found = self._own_pairs(self.source) if self.source else self._named_pairs()
        if not any(found.values()):
            raise InputError(
                f"No image is left for the {self.split} split. Add images, or pass --holdout 0."
            )
        if self.scenes and self.split == "train" and not self.source:
            found["BSDS500"] = self._scene_pairs()
        self.pairs = [pair for pairs in found.values() for pair in pairs]
        return [
            dict(
                img_path=pair.image,
                seg_map_path=pair.mask,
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
        every = pairing.checked()
        summary = f"{len(every):,} images in {source.images}"
        own = {name for name in self.exclude if name.partition("/")[0] not in COUNTS}
        if unknown := own - pairing.excluded:
            pairing.notes["Names to leave out that no image there has"] = sorted(unknown)
        seen = set()
        if self.trained_on:
            known = zip(every, digests(every), strict=True)
            seen = {pair.name for pair, digest in known if digest in self.trained_on}
        # A test of the weights that were trained here takes all that they have not seen.
        by = None if seen and self.split == "test" else self.holdout_by
        pairs = self._take(summary, pairing, by, seen)
        if self.split == "train":
            if not any(pair.read_mask().any() for pair in sorted(pairs, key=lambda p: not p.mask)):
                raise InputError(NO_OBJECTS)
            self.digests = digests(pairs)
            return {"own": pairs}
        if every and not pairs:
            return {"trained-on": every}
        if seen:
            groups = [g for g in group_pairs(every) if seen & {p.name for p in g}]
            known_scenes = {pair.name for group in groups for pair in group}
            if not (unseen := [pair for pair in pairs if pair.name not in known_scenes]):
                return {"trained-on": pairs}
            if count := len(pairs) - len(unseen):
                print_log(f"Left out {count:,}: trained on, or like one that was", "current")
            return {"held-out": unseen}
        return {"held-out" if self.holdout else "own": pairs}

    def _named_pairs(self) -> dict[str, list[Pair]]:
        root = DataRoot(self.data_root, self.options)
        split = "train" if self.split == "val" and self.holdout else self.split
        found = {
            name: root.load(name, split, [x.removeprefix(f"{name}/") for x in self.exclude])
            for name in self.sets
        }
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
        if self.holdout_by == "folder" and (known := [name for name in present if name in COUNTS]):
            raise InputError(f"{known[0]} is split by name. --holdout-by is for your own images.")
        rules = {name: "name" if name in COUNTS else self.holdout_by for name in found}
        return {
            name: self._take(part.summary, part.pairing, rules[name] if split == "train" else None)
            for name, part in found.items()
            if part
        }

    def _scene_pairs(self) -> list[Pair]:
        if not (pairs := bsds500(Path(self.data_root).expanduser(), "train")):
            text = (
                f"{self.data_root} has no BSDS500, so expect more false alarms in ordinary scenes."
            )
            print_log(text, "current", logging.WARNING)
        if self.holdout:
            pairs = hold_out(pairs, self.holdout)[0]
        # A view is fixed by its pair's name, so each copy has views of its own.
        return [
            pair._replace(name=f"{pair.name}/{copy}")
            for pair in pairs
            for copy in range(1 if holds_object(pair) else self.scenes)
        ]

    def _take(
        self, summary: str, pairing: Pairing, by: str | None, seen: Collection[str] = ()
    ) -> list[Pair]:
        """Logs what was found and returns this split's part of it, or all of it with no ``by``."""
        pairs = pairing.checked()
        if self.holdout and by:
            kept, held = hold_out_own(pairs, self.holdout, by, seen)
            pairs = kept if self.split == "train" else held
            summary += f"; {len(kept):,} for training and {len(held):,} held out"
            if kept and not held:
                print_log(ONE_SCENE, "current", logging.WARNING)
        for text in [summary, *pairing.remarks()]:
            print_log(text, "current")
        return pairs

    def prepare_data(self, idx: int) -> Any:
        info = self.get_data_info(idx)
        origin = dict(set_name=info["set_name"], pair=info["pair"])
        packed = self.pipeline(info | dict(pairs=self.pairs))
        samples = (packed or {}).get("data_samples", [])
        for sample in samples if isinstance(samples, list) else [samples]:  # a list under TTA
            sample.set_metainfo(origin)
        return packed
