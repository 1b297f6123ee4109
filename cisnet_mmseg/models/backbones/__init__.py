"""A frozen vision transformer, and pretrained weights for timm's backbones."""

from .frozen_vit import FrozenViT
from .pretrained import TimmPretrained

__all__ = ["FrozenViT", "TimmPretrained"]
