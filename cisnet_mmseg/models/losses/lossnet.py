"""LossNet (CISNet, Eqs. 5-6)."""

from collections.abc import Iterator
from functools import cached_property

import timm
import torch
from mmseg.registry import MODELS
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torch import Tensor, nn
from torch.nn import functional as F

from ...errors import InputError
from ..backbones.pretrained import load_timm_weights
from ..blocks.layers import at_least_float32, no_autocast
from .base import BinaryLoss

# relu1_2, relu2_2, relu3_3 and relu4_3 among VGG-16's layers
TAPS = (3, 8, 15, 22)
_COLOURS = tuple(zip(IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD, strict=True))

_REMEDY = (
    "Download model.safetensors from https://huggingface.co/timm/vgg16.tv_in1k and give its path "
    "as LossNet's `checkpoint` (in the shipped configs: --cfg-options "
    "model.decode_head.loss_decode.1.checkpoint=FILE)."
)


@MODELS.register_module()
class LossNet(BinaryLoss):
    """The distance between a frozen VGG-16's features of the prediction and of the mask.

    VGG's weights come from ``checkpoint`` or the hub at the first training step. VGG is no
    submodule, so it is never trained, saved, put in train mode or needed for inference.
    ``distance="l2"`` is the paper's literal, unsquared norm.
    """

    def __init__(
        self,
        checkpoint: str | None = None,
        size: int = 224,
        distance: str = "mse",
        loss_weight: float = 0.1,
        loss_name: str = "loss_lossnet",
    ) -> None:
        super().__init__(loss_weight, loss_name)
        if distance not in ("mse", "l2"):
            raise InputError(f"LossNet's distance is {distance!r}; use 'mse' or 'l2'.")
        self.checkpoint = checkpoint
        self.size = size
        self.distance = distance

    @cached_property  # writes to __dict__ directly, which nn.Module does not register
    def vgg(self) -> nn.Sequential:
        with torch.device("meta"):
            model = timm.create_model("vgg16.tv_in1k")
        layers = model.get_submodule("features")
        assert isinstance(layers, nn.Sequential)
        layers = layers[: TAPS[-1] + 1].to_empty(device="cpu")
        kept = nn.ModuleDict({f"features_{i}": layer for i, layer in enumerate(layers)})
        load_timm_weights(kept, model.pretrained_cfg, self.checkpoint, _REMEDY)
        return layers.eval().requires_grad_(False).to(memory_format=torch.channels_last)

    def features(self, x: Tensor) -> Iterator[Tensor]:
        with no_autocast(x):
            x = F.interpolate(x, (self.size, self.size), mode="bilinear", align_corners=False)
        x = torch.cat([(x - mean) / std for mean, std in _COLOURS], dim=1)
        x = x.contiguous(memory_format=torch.channels_last)
        for i, layer in enumerate(self.vgg):
            x = layer(x)
            if i in TAPS:
                yield x

    def compute(self, logit: Tensor, mask: Tensor, valid: Tensor) -> dict[str, Tensor]:
        weight = next(self.vgg.parameters())
        if weight.device != logit.device or weight.dtype != logit.dtype:  # `to` does not compile
            self.vgg.to(logit.device, logit.dtype)
        valid = valid > 0
        predicted, true = self.features(torch.sigmoid(logit) * valid), self.features(mask * valid)
        total = logit.new_zeros(())
        for p, m in zip(predicted, true, strict=True):
            difference = at_least_float32(p - m)
            if self.distance == "mse":
                total = total + difference.square().mean()
            else:
                total = total + torch.linalg.vector_norm(difference, dim=(1, 2, 3)).mean()
        return {self.loss_name: total}
