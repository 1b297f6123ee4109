"""The data set and its transforms."""

import mmseg  # noqa: F401 (first: see registration.py)

from .augmentation import CentredResize, RandomBorderCrop, RandomEnhance
from .dataset import CODDataset
from .loading import LoadObjectMask, LoadPhoto
from .sampler import FineTuneSampler
from .search_views import SearchViews
from .views import FixedViews

__all__ = [
    "CODDataset",
    "CentredResize",
    "FineTuneSampler",
    "FixedViews",
    "LoadObjectMask",
    "LoadPhoto",
    "RandomBorderCrop",
    "RandomEnhance",
    "SearchViews",
]
