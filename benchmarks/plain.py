"""The baseline: a config's network as research code has it, in eager float32."""

import timm
import torch
from mmengine.registry import init_default_scope
from mmseg.registry import MODELS
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torch import nn

from cisnet_mmseg.engine.weight_files import read_checkpoint, state_of
from cisnet_mmseg.zoo.configs import read_config

from . import equations as eq

MEAN, STD = (torch.tensor(x).view(3, 1, 1) for x in (IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD))


class Plain(nn.Module):
    """timm's backbone with timm's defaults, then the equations. The modules only hold weights."""

    def __init__(self, config: str, checkpoint: str) -> None:
        super().__init__()
        init_default_scope("mmseg")
        cfg = read_config(config)
        self.size, model = cfg.size, cfg.model
        self.heads = model.decode_head.get("num_heads", 8)
        self.decode_head = MODELS.build(model.decode_head)
        self.neck = self.backbone = vit = None
        if "neck" in model:
            self.blocks = [block - 1 for block in model.backbone.blocks]
            vit = timm.create_model(model.backbone.model_name, True, img_size=self.size)
            width = len(self.blocks) * vit.embed_dim
            self.neck = MODELS.build(model.neck | dict(in_channels=width))
        else:
            self.backbone = MODELS.build(model.backbone)
        state = state_of(read_checkpoint(checkpoint))
        self.load_state_dict({k: x for k, x in state.items() if "presence_head" not in k})
        self.vit = vit

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        """Logits at the size of the (B, 3, H, W) images, whose values run from 0 to 1."""
        x = (images - MEAN.to(images)) / STD.to(images)
        if self.neck:
            maps = self.vit.forward_intermediates(
                x, self.blocks, norm=True, intermediates_only=True
            )
            levels = [level.contiguous() for level in self.neck((x, torch.cat(maps, dim=1)))]
        else:
            levels = self.backbone(x)
        if type(self.decode_head).__name__ == "EAMNetHead":
            return eq.U(eq.EAMNet(self.decode_head, levels)[0][0], x)
        return eq.U(eq.CISNet(self.decode_head, levels, heads=self.heads), x)

    def loss(self, images: torch.Tensor, masks: torch.Tensor, vgg: dict) -> torch.Tensor:
        """CISNet's: the structure loss and a tenth of LossNet."""
        logits = self(images)
        features = (eq.vgg_features(vgg, x, 224) for x in (logits.sigmoid(), masks))
        distance = sum(((p - m) ** 2).mean() for p, m in zip(*features, strict=True))
        return eq.structure_loss(logits, masks) + 0.1 * distance
