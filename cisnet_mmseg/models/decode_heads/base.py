"""What CISNet's and EAMNet's heads share."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, ClassVar

import torch
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from mmseg.models.losses import accuracy
from mmseg.utils import SampleList
from torch import Tensor, nn

from ...errors import InputError
from ..blocks.layers import BATCH_NORM, at_least_float32, no_autocast, up
from ..losses.base import BinaryLoss, foreground_logit
from ..losses.checks import check_losses, losses_of


class PyramidHead(BaseDecodeHead):
    """A head on four levels, finest first, whose defaults suit binary segmentation.

    With two classes it has one output channel, threshold 0.5 and ``StructureLoss``; with more,
    one channel a class and cross-entropy. Outside training, logits are multiplied by ``sharpen``,
    which moves probabilities towards 0 and 1. Other arguments are ``BaseDecodeHead``'s.
    """

    #: The arguments whose defaults differ from ``BaseDecodeHead``'s.
    DEFAULTS: ClassVar[dict[str, Any]] = dict(
        in_index=(0, 1, 2, 3),
        input_transform="multiple_select",
        threshold=0.5,
        dropout_ratio=0.0,
        norm_cfg=BATCH_NORM,
    )

    def __init__(
        self,
        in_channels: Sequence[int],
        channels: int = 64,
        *,
        num_classes: int = 2,
        sharpen: float = 1.0,
        **kwargs: Any,
    ) -> None:
        if not isinstance(in_channels, Sequence) or len(in_channels) != 4:
            raise InputError(
                f"{type(self).__name__} needs the widths of four levels, finest first, but "
                f"in_channels is {in_channels}. Set the backbone's out_indices to four levels."
            )
        binary = num_classes <= 2
        defaults = self.DEFAULTS | dict(
            out_channels=1 if binary else num_classes,
            loss_decode=dict(type="StructureLoss")
            if binary
            else dict(type="CrossEntropyLoss", avg_non_ignore=True),
        )
        super().__init__(list(in_channels), channels, num_classes=num_classes, **defaults | kwargs)
        if self.out_channels == 1 and not binary:
            raise InputError(f"One channel cannot hold {num_classes} classes. Remove out_channels.")
        self.sharpen = sharpen
        check_losses(self)

    def levels(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        """The four levels that ``in_index`` selects."""
        widths = [int(x.shape[1]) for x in inputs]
        if max(self.in_index) >= len(widths) or (
            [widths[i] for i in self.in_index] != self.in_channels
        ):
            raise InputError(
                f"The backbone gives levels of {widths} channels, but {type(self).__name__} has "
                f"in_channels={self.in_channels} at in_index={self.in_index}. Make them agree."
            )
        return self._transform_inputs(inputs)

    def classify(self, layer: nn.Module, feature: Tensor) -> Tensor:
        """Logits in float32 whatever the network's precision: bfloat16 would band the maps."""
        with no_autocast(feature):
            feature = at_least_float32(feature)
            return layer(feature if self.dropout is None else self.dropout(feature))

    def cls_seg(self, feat: Tensor) -> Tensor:
        logits = self.classify(self.conv_seg, feat)
        return logits if self.training else self.sharpen * logits

    def loss(
        self, inputs: Sequence[Tensor], batch_data_samples: SampleList, train_cfg: Any = None
    ) -> dict[str, Tensor]:
        return self.supervise(inputs, self._stack_batch_gt(batch_data_samples))

    def supervise(self, inputs: Sequence[Tensor], label: Tensor) -> dict[str, Tensor]:
        """The log's terms for (B, 1, H, W) labels. It takes only tensors, so that it compiles."""
        return self.score(self.forward(inputs), label)

    def loss_by_feat(self, seg_logits: Tensor, batch_data_samples: SampleList) -> dict[str, Tensor]:
        return self.score(seg_logits, self._stack_batch_gt(batch_data_samples))

    def score(self, seg_logits: Tensor, label: Tensor) -> dict[str, Tensor]:
        """The log's terms for logits of any size."""
        logits = up(seg_logits, label, self.align_corners)
        return self.loss_terms(logits, label) | self.training_score(logits, label)

    def loss_terms(self, logits: Tensor, label: Tensor) -> dict[str, Tensor]:
        """Each term of ``loss_decode`` by log name, for (B, 1, H, W) labels of the logits' size."""
        weight = None if self.sampler is None else self.sampler.sample(logits, label)
        totals: dict[str, Any] = defaultdict(float)
        for loss in losses_of(self):
            if isinstance(loss, BinaryLoss):
                terms = loss.terms(logits, label[:, 0], weight, self.ignore_index)
            else:
                value = loss(logits, label[:, 0], weight=weight, ignore_index=self.ignore_index)
                terms = {str(loss.loss_name): value}
            for name, term in terms.items():
                totals[name] = totals[name] + term
        return dict(totals)

    @torch.no_grad()
    def training_score(self, logits: Tensor, label: Tensor) -> dict[str, Tensor]:
        """The batch's object IoU; pixel accuracy for more than two classes."""
        if self.num_classes > 2:
            return {"acc_seg": accuracy(logits, label[:, 0], ignore_index=self.ignore_index)}
        valid = label != self.ignore_index
        found = (torch.sigmoid(foreground_logit(logits)) > self.threshold) & valid
        true = (label > 0) & valid
        both, either = (found & true).count_nonzero(), (found | true).count_nonzero()
        return {"iou": torch.where(either > 0, both / either, 1.0)}
