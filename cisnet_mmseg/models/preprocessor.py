"""Brings a batch to the model's device."""

from typing import Any

from mmseg.models import SegDataPreProcessor
from mmseg.registry import MODELS
from torch import Tensor


@MODELS.register_module()
class CODDataPreProcessor(SegDataPreProcessor):
    """``SegDataPreProcessor`` whose copies to a GPU are pinned and do not make the host wait."""

    def __init__(self, bgr_to_rgb: bool = False, **kwargs: Any) -> None:
        # The stock swap indexes with a list, which is one more blocking copy.
        super().__init__(**kwargs)
        self.bgr_to_rgb = bgr_to_rgb

    def cast_data(self, data: Any) -> Any:
        inputs = [self._send(x) for x in data["inputs"]]
        if self.bgr_to_rgb:
            inputs = [x.flip(0) for x in inputs]
        samples = data.get("data_samples")
        if samples is not None:
            samples = [sample.new() for sample in samples]
            for sample in samples:
                for key, field in sample.items():
                    sample.set_data({key: field.new(data=self._send(field.data))})
        return dict(data, inputs=inputs, data_samples=samples)

    def _send(self, x: Tensor) -> Tensor:
        if self.device.type == "cuda" and x.is_cpu:
            return x.pin_memory().to(self.device, non_blocking=True)
        return x.to(self.device)
