"""Decode heads."""

from .cisnet import CISNetHead
from .eamnet import EAMNetHead

__all__ = ["CISNetHead", "EAMNetHead"]
