"""Masks from photos, in Python."""

import logging
import threading
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, starmap
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple, overload

import numpy as np

from ..errors import InputError, ModelError
from ..io import StrPath
from ..io.images import Photo
from ..parallel import PIXELS_AHEAD, default_threads, default_workers, ordered_map
from ..zoo.description import Description
from ..zoo.source import ModelSource
from . import runtimes
from .boxes import Box
from .editor import ClickNetwork, Editor
from .exported import EXPORT_SUFFIXES
from .findings import Findings
from .inputs import Frame, Picture, is_several, take
from .network import Look, to_probability
from .prediction import Prediction, Verdict
from .search import Search
from .tracking import Tracker

_log = logging.getLogger(__name__)


class _Step(NamedTuple):
    """An image on its way: with the network's input, and later with what was found in it."""

    photo: Photo
    value: Any

    def pixels(self) -> int:
        return self.photo.rgb.size // 3


class Predictor:
    """Finds camouflaged objects. Any number of threads may share one.

    Example: ``Predictor()("photo.jpg").mask``, or ``Predictor("mine")([path, jpeg_bytes])``

    Args:
        model: ``"small"`` (the default), ``"base"``, ``"large"``, a work folder, a file of weights,
            an exported file, or a config's path or name.
        checkpoint: The weights, if ``model`` is a config or is left out.
        device: ``"cpu"``, ``"cuda"`` or ``"cuda:N"``. By default a GPU, if there is one.
        runtime: ``"torch"``, ``"onnxruntime"`` or ``"openvino"``. By default the fastest that is
            installed and can run the model.
        backbone: A file of a frozen backbone's weights, to use in place of the hub.
        precision: ``"float32"`` rules out bfloat16.
        search: ``"fast"`` takes one look, ``"normal"`` zooms in on each candidate, and
            ``"thorough"`` looks at nine tiles too. The shipped models' default is normal.
        min_confidence: How sure the model must be of an object: 0.5 by default, if it has a check.
            A lower value misses less, and raises more false alarms.
        threshold: The probability above which a pixel is in the mask. By default the model's.
        batch_size: How many images go through the network at a time. It pays on a GPU.
        threads: How many CPU threads the network uses. By default ``OMP_NUM_THREADS``, or all.

    Raises:
        ModelError: The model cannot be used.
        ImageError: In a call, an image cannot be read. The predictor is unharmed.
        StorageError: A disk is full or failing.
    """

    def __init__(
        self,
        model: StrPath | None = None,
        checkpoint: StrPath | None = None,
        device: Any = None,
        *,
        runtime: str | None = None,
        backbone: StrPath | None = None,
        precision: str | None = None,
        search: str | None = None,
        min_confidence: float | None = None,
        threshold: float | None = None,
        batch_size: int = 1,
        threads: int | None = None,
    ) -> None:
        if runtime not in (None, *runtimes.RUNTIMES):
            raise InputError(f"runtime is {runtime!r}; use one of {', '.join(runtimes.RUNTIMES)}.")
        if precision not in (None, "auto", "float32"):
            raise InputError(f"precision is {precision!r}; use 'auto' or 'float32'.")
        if threshold is not None and not 0 <= threshold <= 1:
            raise InputError(f"The threshold is {threshold}; it must be from 0 to 1.")
        for name, count in dict(batch_size=batch_size, threads=threads).items():
            if count is not None and not (isinstance(count, int) and count > 0):
                raise InputError(f"{name} is {count!r}; it must be a whole number from 1 up.")
        asked = dict(search=search, min_confidence=min_confidence)
        Search.of_model({}, **asked)  # refuses a wrong value before the model is loaded
        named = Path(model or checkpoint or "")
        exported = named.suffix in EXPORT_SUFFIXES
        if (exported or runtime not in (None, "torch")) and str(device or "cpu") != "cpu":
            raise InputError(f"Only the torch runtime runs on {device}, and not from an export.")
        if not exported:
            source = ModelSource.find(model, checkpoint, backbone, precision)
            self._model = runtimes.open_model(source, runtime, device, threads)
        elif (model and checkpoint) or backbone:
            raise ModelError(f"{named} holds all of its weights. Name no others.")
        else:
            self._model = runtimes.open_file(named.expanduser(), runtime, precision, threads)
        self.threshold = self._model.threshold if threshold is None else threshold
        self.search = Search.of_model(self.description.model if self.description else {}, **asked)
        self.batch_size = batch_size
        #: How many threads decode and resize beside the network.
        self.workers = min(threads or default_threads(), default_workers())
        self._lock = threading.Lock()  # the network uses every thread that it is given
        # The click head needs DINOv2-S, which `backbone` holds only if this model has it too.
        own = self.description.model.get("backbone", {}) if self.description else {}
        shared = str(own.get("model_name")).startswith("vit_small_patch14_dinov2")
        self._click_settings = device, backbone if shared else None, threads
        self._loading = threading.Lock()
        self._clicks: ClickNetwork | None = None
        title = self.description.name if self.description else named.name
        _log.info("Running %r with %s on %s.", title, self.runtime, self._model.setting)

    @property
    def runtime(self) -> str:
        """The runtime in use. It never changes."""
        return self._model.runtime

    @property
    def description(self) -> Description | None:
        """The model's ``name``, ``licence`` and settings. An export from 0.1.0 has none."""
        return self._model.description

    @overload
    def __call__(self, images: Picture | Frame) -> Prediction: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, images: Iterable[Picture]) -> list[Prediction]: ...
    def __call__(self, images: Any) -> Prediction | list[Prediction]:
        """Gives one image's result, or a list for several or for an (N, H, W, 3) array.

        An image is a path, a file's bytes, an open file, a Pillow image or a uint8 RGB array.
        """
        if is_several(images):
            return list(self.stream(images))
        (step,) = self._run([self._prepare(take(images))])
        return self._finish(step)

    def stream(self, images: Iterable[Picture | Frame]) -> Iterator[Prediction]:
        """Yields each image's result in order, with only a few images in memory at a time.

        Each image is copied before the next is asked for, so the source may refill one buffer.
        """
        if not is_several(images):
            raise InputError("`stream` takes several images. For one, call the predictor itself.")
        workers, frames = self.workers, map(take, images)
        inputs = ordered_map(self._prepare, frames, workers, workers, lambda frame: frame.pixels)
        # The network stays on the caller's thread: on any other, torch is a fifth slower.
        found = chain.from_iterable(map(self._run, _batches(inputs, self.batch_size)))
        return ordered_map(self._finish, found, workers, 1, _Step.pixels)

    def track(
        self, frames: Iterable[Picture | tuple[float, Picture]], fps: float = 30.0
    ) -> Iterator[Prediction]:
        """Yields the result of each of a video's frames, before it asks for the next.

        Each of its ``objects`` has an ``id`` that lasts from frame to frame. A frame is an image
        that comes ``1 / fps`` seconds after the last, or a pair: its time in seconds and its image.
        Example: ``for result in predict.track(frames, fps=25): print(result.objects)``
        """
        if not is_several(frames) or not fps > 0:
            raise InputError("`track` takes several frames, and an `fps` above 0.")

        def first_look(rgb: np.ndarray) -> Look:
            return self._network(self._model.prepare(rgb)[None])[0]

        def follow(number: int, frame: Any) -> Prediction:
            is_timed = isinstance(frame, tuple) and isinstance(frame[0], Real)
            time, picture = frame if is_timed else (number / fps, frame)
            photo = take(picture).decode()
            findings, ids = tracker(photo.rgb, float(time))
            return self._finish(_Step(photo, findings), ids)

        tracker = Tracker(self.search, self._network, first_look)
        return starmap(follow, enumerate(frames))

    def edit(self, image: Picture | Frame, start: np.ndarray | None = None) -> Editor:
        """Opens an image for correction with clicks, boxes and a brush.

        It starts from the automatic result, or from ``start``: an (H, W) mask or probability map.
        Example: ``editor = predict.edit("photo.jpg"); editor.click(120, 80).mask``
        """
        photo = take(image).decode()
        if start is None:
            result = self._finish(self._run([self._prepare(Frame.of_photo(photo))])[0])
        else:
            probability = np.array(start, np.float32)
            if probability.shape != photo.rgb.shape[:2] or not 0 <= start.min() <= start.max() <= 1:
                raise InputError(
                    f"`start` must be of shape {photo.rgb.shape[:2]}, as the image is, with "
                    "booleans or with probabilities from 0 to 1."
                )
            result = Prediction(probability, self.threshold, *photo)
        with self._loading:
            self._clicks = self._clicks or runtimes.open_click_network(*self._click_settings)
        editor = Editor(result, self._clicks)
        editor.prepare()
        return editor

    def _prepare(self, frame: Frame) -> _Step:
        photo = frame.decode()
        return _Step(photo, self._model.prepare(photo.rgb))

    def _network(self, inputs: np.ndarray) -> list[Look]:
        with self._lock:
            return self._model.network(inputs)

    def _run(self, batch: list[_Step]) -> list[_Step]:
        looks = self._network(np.stack([step.value for step in batch]))
        return [
            _Step(photo, self._search(photo.rgb, look))
            for (photo, _), look in zip(batch, looks, strict=True)
        ]

    def _search(self, rgb: np.ndarray, look: Look) -> Look | Findings:
        is_plain = look.presence is None and self.search == Search()
        return look if is_plain else self.search(rgb, look, self._network)

    def _finish(self, step: _Step, ids: Sequence[int] = ()) -> Prediction:
        (rgb, alpha, profile), found, verdict = *step, None
        if isinstance(found, Look):
            probability = to_probability(found.logits, rgb.shape, self._model.align_corners)
        else:
            probability = found.probability(Box.of_image(rgb.shape), rgb.shape, self.threshold)
            verdict = Verdict(found.score, [(x.box, x.confidence) for x in found.accepted], ids)
        if alpha is not None:
            probability[alpha == 0] = 0
        return Prediction(probability, self.threshold, rgb, alpha, profile, verdict)


def _batches(steps: Iterator[_Step], size: int) -> Iterator[list[_Step]]:
    """Up to ``size`` inputs of one shape. Those ahead of a bad image come before its error."""
    batch: list[_Step] = []
    try:
        for step in steps:
            if batch and step.value.shape != batch[0].value.shape:
                yield batch
                batch = []
            batch.append(step)
            del step
            if len(batch) == size or sum(map(_Step.pixels, batch)) > 4 * PIXELS_AHEAD:
                yield batch
                batch = []
    except Exception:
        yield from filter(None, [batch])
        raise
    yield from filter(None, [batch])
