"""The editor's network: ``small``, and the click head on its features."""

import threading
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file

from ..inference.clicks import SURE
from ..inference.search import stretch_crop
from ..io import StrPath
from ..models.click_head import ClickHead, Encoded
from ..zoo.shipped import CLICK_WEIGHTS
from ..zoo.source import ModelSource
from .load import building, load_model
from .torch_network import using_threads

SHAPE = 448, 448


class TorchClickNetwork:
    """A ``ClickNetwork``. ``backbone`` is a file of DINOv2-S's weights, in place of the hub's."""

    def __init__(self, device: Any, backbone: StrPath | None, threads: int | None) -> None:
        self.segmentor = load_model(ModelSource.find("small", backbone=backbone), device).segmentor
        self.device = next(self.segmentor.parameters()).device
        self.threads = threads
        with building():
            self.head = ClickHead().eval()
        self.head.load_state_dict(load_file(CLICK_WEIGHTS))
        self.head.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._lock = threading.Lock()

    @torch.inference_mode()
    def encode(self, rgb: np.ndarray) -> tuple[Encoded, np.ndarray]:
        image = torch.from_numpy(stretch_crop(rgb, SHAPE)).to(self.device).permute(2, 0, 1)
        with self._lock, using_threads(self.threads):
            view = self.head.encode(self.segmentor, image[None])
        return view, view.hint[0, 0].cpu().numpy()

    @torch.inference_mode()
    def correct(
        self, features: Encoded, prior: np.ndarray, box: np.ndarray, clicks: np.ndarray
    ) -> np.ndarray:
        inputs = (
            torch.from_numpy(x[None]).to(self.device) for x in (prior[None], box[None], clicks)
        )
        view = features._replace(hint=features.hint.clamp(-SURE, SURE))
        with self._lock, using_threads(self.threads):
            return self.head(view, *inputs)[0, 0].cpu().numpy()
