"""The PyTorch runtime: the very steps of a test run."""

from typing import Any

import cv2
import numpy as np
import torch
from mmengine.dataset import Compose

from ..devices import has_native_bfloat16
from ..inference.source import ModelSource
from ..models.probability import foreground_probability, threshold_of
from .load import quietly_in_mmseg


class TorchNetwork:
    """A segmentor with its test pipeline."""

    runtime = "torch"

    def __init__(self, source: ModelSource, device: Any = None) -> None:
        self.model = source.load(device)
        self.device = next(self.model.parameters()).device
        self.threshold = threshold_of(self.model.decode_head)
        precision = getattr(self.model, "precision", "float32")
        self.in_float32 = precision == "float32" or not has_native_bfloat16(self.device)
        with quietly_in_mmseg():
            self.pipeline = Compose(source.steps)

    def prepare(self, rgb: np.ndarray) -> dict:
        shape = rgb.shape[:2]
        bgr = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
        packed = self.pipeline(dict(img=bgr, img_shape=shape, ori_shape=shape))
        return {key: [value] for key, value in packed.items()}

    @torch.inference_mode()
    def run(self, prepared: dict) -> np.ndarray:
        (sample,) = self.model.test_step(prepared)
        return foreground_probability(sample.seg_logits.data).cpu().numpy()

    def finish(self, output: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        return output
