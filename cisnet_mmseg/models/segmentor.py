"""The segmentor that owns precision and memory format."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import torch
from mmengine.structures import PixelData
from mmseg.models import EncoderDecoder
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from mmseg.registry import MODELS
from mmseg.utils import OptSampleList, SampleList, add_prefix
from torch import Tensor

from ..devices import autocast_dtype, has_native_bfloat16, start_graph_step, without_tf32
from ..errors import InputError
from ..inference.network import to_probability
from ..inference.search import Search
from .backbones.attention import AttentionSwitch
from .backbones.frozen_vit import FrozenViT
from .blocks.layers import at_least_float32, up
from .decode_heads.base import PyramidHead
from .decode_heads.cisnet import CISNetHead
from .looks import search_samples, set_prediction
from .losses.base import foreground_logit
from .losses.checks import check_losses
from .probability import undo_augmentation
from .tuning import compile_method, recompute_activations, use_channels_last

PRECISIONS = ("auto", "float32", "bfloat16", "float16")


@MODELS.register_module()
class CODSegmentor(EncoderDecoder):
    """``EncoderDecoder`` in channels-last order and mixed precision. It returns float32.

    ``test_cfg.search`` and ``test_cfg.min_confidence`` are as for ``Predictor``.
    With ``test_cfg.edges``, a head that predicts edges adds ``pred_edge_map`` to each result.

    Args:
        precision: ``"auto"`` is bfloat16 on hardware that has it natively and float32 elsewhere.
        compiled: Compile the backbone, and this project's heads with their losses.
        recompute: How many of a timm backbone's first stages are computed twice, to save memory.
        presence_head: A check of each candidate. The mask then learns from no empty image.
    """

    def __init__(
        self,
        backbone: dict,
        decode_head: dict,
        neck: dict | None = None,
        *args: Any,
        precision: str = "auto",
        compiled: bool = False,
        recompute: int = 0,
        presence_head: dict | None = None,
        **kwargs: Any,
    ) -> None:
        if backbone.get("type") in ("FrozenViT", FrozenViT):
            tokens = MODELS.build(backbone).channels
            neck, presence_head = (_reading(tokens, part) for part in (neck, presence_head))
        super().__init__(backbone, decode_head, neck, *args, **kwargs)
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
        self.presence_head: Any = MODELS.build(presence_head) if presence_head else None
        if presence_head and not isinstance(self.decode_head, CISNetHead):
            raise InputError("presence_head needs CISNetHead as the decode head.")
        self.search = Search.of_model(dict(test_cfg=self.test_cfg, presence_head=presence_head))
        if self.search != Search() and (self.with_edges or self.out_channels > 2):
            raise InputError("The search needs a binary model, and gives no edge maps.")
        use_channels_last(self)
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
        """Gives the levels for the heads, followed by the presence head's logits, if any."""
        features = self.backbone(inputs.contiguous(memory_format=torch.channels_last))
        levels = list(self.neck(features) if self.with_neck else features)
        levels += [self.presence_head(features)] if self.presence_head else []
        return [x.contiguous(memory_format=torch.channels_last) for x in levels]

    def _decode_head_forward_train(self, inputs: list[Tensor], data_samples: SampleList) -> dict:
        if not self.presence_head:
            return super()._decode_head_forward_train(inputs, data_samples)
        head = self.decode_head
        logits, label = head(inputs), head._stack_batch_gt(data_samples)
        has_object = (label == 1).flatten(1).any(dim=1).view(-1, 1, 1, 1)
        terms = head.score(logits, torch.where(has_object, label, head.ignore_index))
        return add_prefix(terms, "decode") | self.presence_head.loss(inputs[-1], logits, label)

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

    def look(self, inputs: Tensor) -> Tensor:
        """Gives the mask's logits and the presence head's, as (B, 2, H, W) at the inputs' size."""
        with self.running_on(inputs.device):
            levels = self.extract_feat(inputs)
            mask, presence = (up(x, inputs) for x in (self.decode_head(levels), levels[-1]))
        mask = foreground_logit(mask)
        return torch.cat([mask, self.presence_head.calibrate(presence, mask)], dim=1)

    def predict(self, inputs: Tensor, data_samples: OptSampleList = None) -> SampleList:
        if data_samples is not None and (self.presence_head or self.search != Search()):
            return search_samples(self, inputs, data_samples)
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
            set_prediction(sample, to_probability(x, sample.ori_shape), self.decode_head.threshold)
        return data_samples


def _reading(channels: int, part: dict | None) -> dict | None:
    """A neck or a check of ours takes the backbone's width, unless its config gives one."""
    if part and part["type"] in ("TokenPyramid", "PresenceHead") and not part.get("in_channels"):
        return dict(part, in_channels=channels)
    return part
