"""The segmentor that owns precision and memory format."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from mmengine.structures import PixelData
from mmseg.models import EncoderDecoder
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from mmseg.registry import MODELS
from mmseg.utils import OptSampleList, SampleList
from torch import Tensor

from cisnet_core.errors import InputError

from ..compat import has_native_bfloat16
from .blocks.layers import at_least_float32
from .losses.checks import check_losses

PRECISIONS = ("auto", "float32", "bfloat16", "float16")


@MODELS.register_module()
class CODSegmentor(EncoderDecoder):
    """``EncoderDecoder`` in channels-last order and mixed precision. It returns float32.

    ``precision="auto"`` is bfloat16 on hardware that has it natively and float32 elsewhere.
    With ``test_cfg.edges``, a head that predicts edges adds ``pred_edge_map`` to each result.
    """

    def __init__(self, *args: Any, precision: str = "auto", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if precision not in PRECISIONS:
            raise InputError(f"precision is {precision!r}; use one of {', '.join(PRECISIONS)}.")
        self.precision = precision
        for head in self.modules():
            if isinstance(head, BaseDecodeHead):
                check_losses(head)
        self.with_edges = bool(self.test_cfg and self.test_cfg.get("edges"))
        if self.with_edges and not (
            hasattr(self.decode_head, "forward_with_edges") and self.test_cfg["mode"] == "whole"
        ):
            raise InputError("Edge maps need EAMNetHead as the decode head, and test mode 'whole'.")
        # mmengine's own `to` takes no memory format.
        torch.nn.Module.to(self, memory_format=torch.channels_last)

    def autocast(self, device: torch.device) -> AbstractContextManager:
        """The context in which the network runs on ``device``."""
        if self.precision != "auto":
            half = self.precision != "float32"
            return torch.autocast(
                device.type, getattr(torch, self.precision) if half else None, half
            )
        if has_native_bfloat16(device):
            return torch.autocast(device.type, torch.bfloat16)
        return nullcontext()  # leaves AmpOptimWrapper's float16 in force

    def extract_feat(self, inputs: Tensor) -> list[Tensor]:
        levels = super().extract_feat(inputs.contiguous(memory_format=torch.channels_last))
        return [x.contiguous(memory_format=torch.channels_last) for x in levels]

    def loss(self, inputs: Tensor, data_samples: SampleList) -> dict:
        with self.autocast(inputs.device):
            terms = super().loss(inputs, data_samples)
        # With one channel, a stock head's accuracy is merely the background's share.
        for prefix, head in (("decode", "decode_head"), ("aux", "auxiliary_head")):
            if getattr(getattr(self, head, None), "out_channels", None) == 1:
                terms.pop(f"{prefix}.acc_seg", None)
        return terms

    def encode_decode(self, inputs: Tensor, batch_img_metas: list[dict]) -> Tensor:
        with self.autocast(inputs.device):
            return at_least_float32(super().encode_decode(inputs, batch_img_metas))

    def _forward(self, inputs: Tensor, data_samples: OptSampleList = None) -> Tensor:
        with self.autocast(inputs.device):
            return at_least_float32(super()._forward(inputs, data_samples))

    def predict(self, inputs: Tensor, data_samples: OptSampleList = None) -> SampleList:
        if not self.with_edges or data_samples is None:
            return super().predict(inputs, data_samples)
        with self.autocast(inputs.device):
            masks, edges = self.decode_head.forward_with_edges(self.extract_feat(inputs))
        metas = [sample.metainfo for sample in data_samples]
        # Edges are cropped, flipped back and resized just as masks are.
        for sample in self.postprocess_result(
            self.decode_head.predict_by_feat(edges, metas), data_samples
        ):
            sample.pred_edge_map = PixelData(data=sample.seg_logits.data)
        return self.postprocess_result(self.decode_head.predict_by_feat(masks, metas), data_samples)
