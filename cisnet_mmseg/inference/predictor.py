"""Masks from photos, in Python."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, overload

import numpy as np
from PIL import Image

from ..errors import InputError
from ..io import StrPath
from ..parallel import default_workers, ordered_map
from . import runtimes
from .exported import EXPORT_SUFFIXES
from .inputs import take
from .prediction import Prediction
from .source import ModelSource

Picture = StrPath | np.ndarray | Image.Image


class Predictor:
    """Finds camouflaged objects. Call it on a path, an RGB array, a Pillow image or a list of them.

    Args:
        model: ``"small"``, ``"base"``, a config's path or name, or an exported file.
        checkpoint: The weights, if they are not a shipped model's own.
        device: ``"cpu"``, ``"cuda"`` or ``"cuda:N"``. By default a GPU, if there is one.
        runtime: ``"torch"``, ``"onnxruntime"`` or ``"openvino"``. By default the fastest that is
            installed, for the size of the job.
        backbone: A file of a frozen backbone's weights, to use in place of the hub.
        precision: ``"float32"`` rules out bfloat16.
        threshold: The probability above which a pixel is in the mask. By default the model's.
    """

    def __init__(
        self,
        model: StrPath = "small",
        checkpoint: StrPath | None = None,
        device: Any = None,
        *,
        runtime: str | None = None,
        backbone: StrPath | None = None,
        precision: str | None = None,
        threshold: float | None = None,
    ) -> None:
        if runtime not in (None, *runtimes.RUNTIMES):
            raise InputError(f"runtime is {runtime!r}; use one of {', '.join(runtimes.RUNTIMES)}.")
        if precision not in (None, "auto", "float32"):
            raise InputError(f"precision is {precision!r}; use 'auto' or 'float32'.")
        if threshold is not None and not 0 <= threshold <= 1:
            raise InputError(f"The threshold is {threshold}; it must be from 0 to 1.")
        exported = Path(model).suffix in EXPORT_SUFFIXES
        if (exported or runtime not in (None, "torch")) and str(device or "cpu") != "cpu":
            raise InputError(f"Only the torch runtime runs on {device}, and not from an export.")
        self._convertible: ModelSource | None = None
        if exported:
            if checkpoint or backbone:
                raise InputError(f"{model} holds all of its weights. Name no others.")
            self._network = runtimes.open_file(Path(model).expanduser(), runtime, precision)
        else:
            source = ModelSource(model, checkpoint, backbone, precision)
            self._network = runtimes.open_model(source, runtime, device)
            self._convertible = None if runtime else source
        self.threshold = self._network.threshold if threshold is None else threshold

    @property
    def runtime(self) -> str:
        """The runtime in use."""
        return self._network.runtime

    def expect(self, count: int) -> None:
        """Moves to a faster runtime if ``count`` images repay that. A call on a list does this."""
        if self._convertible and count >= runtimes.WORTH_CONVERTING:
            self._network = runtimes.for_many(self._convertible, self._network)
            self._convertible = None

    @overload
    def __call__(self, images: Picture) -> Prediction: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, images: Sequence[Picture]) -> list[Prediction]: ...
    def __call__(self, images: Any) -> Prediction | list[Prediction]:
        if isinstance(images, str | os.PathLike | np.ndarray | Image.Image) or not isinstance(
            images, Iterable
        ):
            return next(self.stream([images]))
        images = list(images)
        self.expect(len(images))
        return list(self.stream(images))

    def stream(self, images: Iterable[Picture]) -> Iterator[Prediction]:
        """Each image's result in order, with only a few in memory at a time."""
        network, workers = self._network, default_workers()

        def prepare(image: Picture) -> tuple[Any, tuple[int, ...]]:
            rgb = take(image)()
            return network.prepare(rgb), rgb.shape[:2]

        def finish(item: tuple[Any, tuple[int, ...]]) -> Prediction:
            probability = network.finish(*item)
            if np.isnan(probability.max()):
                raise InputError("The model gave NaN. Its weights have diverged; use earlier ones.")
            return Prediction(probability, self.threshold)

        prepared = ordered_map(prepare, images, workers, ahead=workers)
        outputs = ((network.run(inputs), shape) for inputs, shape in prepared)
        return ordered_map(finish, outputs, workers, ahead=1)
