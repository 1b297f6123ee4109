"""Decode heads."""

from .base import PyramidHead
from .cisnet import CISNetHead
from .eamnet import EAMNetHead

__all__ = ["CISNetHead", "EAMNetHead", "PyramidHead"]
