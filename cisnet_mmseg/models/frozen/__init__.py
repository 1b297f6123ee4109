"""A frozen vision transformer as a backbone, and what trains on top of it."""

from .backbone import FrozenViT
from .neck import TokenPyramid

__all__ = ["FrozenViT", "TokenPyramid"]
