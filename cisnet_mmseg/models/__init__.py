"""Heads, losses, the segmentor and its test-time augmentation."""

import mmseg  # noqa: F401 (first: see registration.py)

from .backbones import FrozenViT, TimmPretrained
from .decode_heads import CISNetHead, EAMNetHead, PyramidHead
from .losses import EdgeDiceLoss, LossNet, StructureLoss
from .necks import TokenPyramid
from .preprocessor import CODDataPreProcessor
from .presence import PresenceHead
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
    "PresenceHead",
    "PyramidHead",
    "StructureLoss",
    "TimmPretrained",
    "TokenPyramid",
]
