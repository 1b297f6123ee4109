"""Heads, losses, the segmentor and its test-time augmentation."""

from .decode_heads import CISNetHead, EAMNetHead
from .losses import EdgeDiceLoss, LossNet, StructureLoss
from .pretrained import TimmPretrained
from .segmentor import CODSegmentor
from .tta import CODTTAModel

__all__ = [
    "CISNetHead",
    "CODSegmentor",
    "CODTTAModel",
    "EAMNetHead",
    "EdgeDiceLoss",
    "LossNet",
    "StructureLoss",
    "TimmPretrained",
]
