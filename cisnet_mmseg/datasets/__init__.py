"""The data set and its transforms."""

from .augmentation import CentredResize, RandomBorderCrop, RandomEnhance
from .dataset import CODDataset
from .loading import LoadObjectMask, LoadPhoto

__all__ = [
    "CODDataset",
    "CentredResize",
    "LoadObjectMask",
    "LoadPhoto",
    "RandomBorderCrop",
    "RandomEnhance",
]
