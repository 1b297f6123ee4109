"""Losses for binary heads."""

from .edge_dice import EdgeDiceLoss
from .lossnet import LossNet
from .structure import StructureLoss

__all__ = ["EdgeDiceLoss", "LossNet", "StructureLoss"]
