"""The PyTorch runtime."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import cv2
import numpy as np
import torch
from mmengine.dataset import Compose, pseudo_collate

from ..devices import choose_device, describe_setting, own_gpu
from ..errors import ModelError
from ..inference.network import LoadedModel, Look, Resize
from ..models.looks import look_at
from ..zoo.source import ModelSource
from .load import TorchModel, building, load_model


class TorchNetwork:
    """A segmentor as a ``Network``. ``steps`` are those of its test pipeline after the resize."""

    def __init__(self, segmentor: Any, steps: list[Any], threads: int | None = None) -> None:
        self.segmentor = segmentor
        self.threads = threads
        with building():
            self.pipeline = Compose(steps)

    @torch.no_grad()  # in inference mode, torch 2.1 would count no operation for `cisnet cost`
    def __call__(self, images: np.ndarray) -> list[Look]:
        shapes = dict.fromkeys(("img_shape", "ori_shape"), images.shape[1:3])
        packed = [
            self.pipeline(dict(shapes, img=cv2.cvtColor(x, cv2.COLOR_RGB2BGR))) for x in images
        ]
        with using_threads(self.threads):
            data = self.segmentor.data_preprocessor(pseudo_collate(packed), False)
            return look_at(self.segmentor, data["inputs"], data["data_samples"])


def open_in_torch(source: ModelSource, device: Any, threads: int | None = None) -> LoadedModel:
    """Loads a model in the PyTorch runtime."""
    if str(device := choose_device(device)) == "cuda" and own_gpu():  # each rank takes its own
        device = f"cuda:{own_gpu()}"
    return as_network(load_model(source, device), threads)


def as_network(model: TorchModel, threads: int | None = None) -> LoadedModel:
    """Puts a loaded segmentor behind the interface that all runtimes share."""
    segmentor, steps, description = model
    try:
        resize = Resize.of_step(steps[0])
        network = TorchNetwork(segmentor, steps[1:] if resize else steps, threads)
    except (AssertionError, LookupError, TypeError, ValueError) as error:
        raise ModelError(
            f"Cannot build the test pipeline of {description.name!r}: {error}"
        ) from error
    device = next(segmentor.parameters()).device
    setting = describe_setting(device, getattr(segmentor, "precision", "float32"))
    return LoadedModel(
        network,
        "torch",
        setting,
        resize,
        description.threshold,
        description,
        segmentor.align_corners,
    )


@contextmanager
def using_threads(count: int | None) -> Iterator[None]:
    """torch has one setting for the process, so the program's own is put back."""
    before = torch.get_num_threads()
    if count in (None, before):
        yield
        return
    torch.set_num_threads(count or before)
    try:
        yield
    finally:
        torch.set_num_threads(before)
