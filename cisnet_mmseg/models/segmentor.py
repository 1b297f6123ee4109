"""The segmentor that owns precision and memory format."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import torch
from mmengine.structures import PixelData
from mmseg.models import EncoderDecoder
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from mmseg.registry import MODELS
from mmseg.utils import OptSampleList, SampleList
from torch import Tensor

from ..devices import autocast_dtype, has_native_bfloat16, start_graph_step, without_tf32
from ..errors import InputError
from ..inference.network import to_probability
from .backbones.attention import AttentionSwitch
from .backbones.frozen_vit import FrozenViT
from .blocks.layers import at_least_float32
from .decode_heads.base import PyramidHead
from .losses.checks import check_losses
from .probability import undo_augmentation
from .tuning import compile_method, recompute_activations

PRECISIONS = ("auto", "float32", "bfloat16", "float16")


@MODELS.register_module()
class CODSegmentor(EncoderDecoder):
    """``EncoderDecoder`` in channels-last order and mixed precision. It returns float32.

    With ``test_cfg.edges``, a head that predicts edges adds ``pred_edge_map`` to each result.

    Args:
        precision: ``"auto"`` is bfloat16 on hardware that has it natively and float32 elsewhere.
        compiled: Compile the backbone, and this project's heads with their losses.
        recompute: How many of a timm backbone's first stages are computed twice, to save memory.
    """

    def __init__(
        self,
        *args: Any,
        precision: str = "auto",
        compiled: bool = False,
        recompute: int = 0,
        **kwargs: Any,
    ) -> None:
        super().__init__(*args, **kwargs)
        if precision not in PRECISIONS:
            raise InputError(f"precision is {precision!r}; use one of {', '.join(PRECISIONS)}.")
        self.precision = precision
        self.compiled = compiled
        self.cuda_graphs = True  #: DeviceHook turns them off where gradients accumulate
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
        if recompute:
            recompute_activations(self.backbone, recompute)
        if compiled:
            compile_method(self, "extract_feat", lambda: self.cuda_graphs)
            for head in self.modules():
                if isinstance(head, PyramidHead):
                    compile_method(head, "supervise", lambda: self.cuda_graphs)
                    compile_method(head, "forward", lambda: self.cuda_graphs)
        self.attention = AttentionSwitch(self.backbone)

    @contextmanager
    def running_on(self, device: torch.device) -> Iterator[None]:
        """The context of one pass through the network."""
        if self.compiled and device.type == "cuda":
            start_graph_step()
        exact = self.precision == "float32" and device.type == "cuda"
        with self._autocast(device), without_tf32() if exact else nullcontext():
            self.attention.select(device, autocast_dtype(device))
            yield

    def _autocast(self, device: torch.device) -> AbstractContextManager:
        if self.precision != "auto":
            half = self.precision != "float32"
            return torch.autocast(
                device.type, getattr(torch, self.precision) if half else None, half
            )
        if has_native_bfloat16(device):
            return torch.autocast(device.type, torch.bfloat16)
        return nullcontext()  # leaves AmpOptimWrapper's float16 in force

    def load_frozen(self, device: torch.device) -> None:
        """Loads a frozen backbone now, and not at the first image."""
        if isinstance(self.backbone, FrozenViT):
            with self.running_on(device):
                self.backbone.transformer(device, autocast_dtype(device) or torch.float32)

    def extract_feat(self, inputs: Tensor) -> list[Tensor]:
        levels = super().extract_feat(inputs.contiguous(memory_format=torch.channels_last))
        return [x.contiguous(memory_format=torch.channels_last) for x in levels]

    def loss(self, inputs: Tensor, data_samples: SampleList) -> dict:
        with self.running_on(inputs.device):
            terms = super().loss(inputs, data_samples)
        # With one channel, a stock head's accuracy is merely the background's share.
        for prefix, head in (("decode", "decode_head"), ("aux", "auxiliary_head")):
            if getattr(getattr(self, head, None), "out_channels", None) == 1:
                terms.pop(f"{prefix}.acc_seg", None)
        return terms

    def encode_decode(self, inputs: Tensor, batch_img_metas: list[dict]) -> Tensor:
        with self.running_on(inputs.device):
            return at_least_float32(super().encode_decode(inputs, batch_img_metas))

    def _forward(self, inputs: Tensor, data_samples: OptSampleList = None) -> Tensor:
        with self.running_on(inputs.device):
            return at_least_float32(super()._forward(inputs, data_samples))

    def predict(self, inputs: Tensor, data_samples: OptSampleList = None) -> SampleList:
        if not self.with_edges or data_samples is None:
            return super().predict(inputs, data_samples)
        with self.running_on(inputs.device):
            masks, edges = self.decode_head.forward_with_edges(self.extract_feat(inputs))
        metas = [sample.metainfo for sample in data_samples]
        # Edges are cropped, flipped back and resized just as masks are.
        for sample in self.postprocess_result(
            self.decode_head.predict_by_feat(edges, metas), data_samples
        ):
            sample.pred_edge_map = PixelData(data=sample.seg_logits.data)
        return self.postprocess_result(self.decode_head.predict_by_feat(masks, metas), data_samples)

    def postprocess_result(
        self, seg_logits: Tensor, data_samples: OptSampleList = None
    ) -> SampleList:
        """On a CPU, one channel ends as it does in ``Predictor``, so the two agree bit for bit."""
        plain = seg_logits.is_cpu and not (seg_logits.requires_grad or self.align_corners)
        if data_samples is None or seg_logits.shape[1] > 1 or not plain:
            return super().postprocess_result(seg_logits, data_samples)
        for logits, sample in zip(seg_logits, data_samples, strict=True):
            x = undo_augmentation(logits, sample.metainfo)[0].numpy()
            probability = torch.from_numpy(to_probability(x, sample.ori_shape))[None]
            sample.seg_logits = PixelData(data=probability)
            labels = probability > self.decode_head.threshold
            sample.pred_sem_seg = PixelData(data=labels.to(probability))
        return data_samples
