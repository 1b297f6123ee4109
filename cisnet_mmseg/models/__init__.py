"""Heads, losses, the segmentor and its test-time augmentation."""

from .decode_heads import CISNetHead, EAMNetHead
from .frozen import FrozenViT, TokenPyramid
from .losses import EdgeDiceLoss, LossNet, StructureLoss
from .preprocessor import CODDataPreProcessor
from .pretrained import TimmPretrained
from .segmentor import CODSegmentor
from .tta import CODTTAModel

__all__ = [
    "CISNetHead",
    "CODDataPreProcessor",
    "CODSegmentor",
    "CODTTAModel",
    "EAMNetHead",
    "EdgeDiceLoss",
    "FrozenViT",
    "LossNet",
    "StructureLoss",
    "TimmPretrained",
    "TokenPyramid",
]
