"""The data set and its transforms."""

from .augmentation import CentredResize, RandomBorderCrop, RandomEnhance
from .dataset import CODDataset
from .loading import LoadObjectMask, LoadPhoto
from .views import FixedViews

__all__ = [
    "CODDataset",
    "CentredResize",
    "FixedViews",
    "LoadObjectMask",
    "LoadPhoto",
    "RandomBorderCrop",
    "RandomEnhance",
]
