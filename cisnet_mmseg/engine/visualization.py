"""Draws predictions over their images."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS, VISUALIZERS
from mmseg.structures import SegDataSample
from mmseg.visualization import SegLocalVisualizer

from ..io.images import read_image


@VISUALIZERS.register_module()
class CODVisualizer(SegLocalVisualizer):
    """``SegLocalVisualizer``, which in mmseg 1.2.2 fails on the arrays of ``browse_dataset.py``."""

    def add_datasample(self, name: str, image: np.ndarray, *args: Any, **kwargs: Any) -> None:
        super().add_datasample(name, np.ascontiguousarray(image), *args, **kwargs)


@HOOKS.register_module()
class CODVisualizationHook(Hook):
    """``SegVisualizationHook`` for masks whose size differs from their image's.

    It draws every test image and every ``interval``-th validation batch.
    """

    def __init__(
        self, draw: bool = False, interval: int = 50, show: bool = False, wait_time: float = 0.0
    ) -> None:
        self.draw = draw
        self.interval = interval
        self.show = show
        self.wait_time = wait_time

    def after_val_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: Any = ()
    ) -> None:
        if self.draw and batch_idx % self.interval == 0:
            self._draw(runner, "val", outputs, runner.iter)

    def after_test_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: Any = ()
    ) -> None:
        if self.draw:
            self._draw(runner, "test", outputs, batch_idx)

    def _draw(
        self, runner: Runner, stage: str, samples: Sequence[SegDataSample], step: int
    ) -> None:
        for sample in samples:
            image = cv2.resize(read_image(sample.img_path), sample.pred_sem_seg.shape[::-1])
            file_name = sample.img_path.replace("\\", "/").rpartition("/")[2]
            runner.visualizer.add_datasample(
                f"{sample.get('set_name', stage)}_{file_name}",
                image,
                sample,
                show=self.show,
                wait_time=self.wait_time,
                step=step,
                with_labels=False,
            )
