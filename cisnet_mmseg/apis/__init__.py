"""Training, testing, publishing and exporting. The commands only parse and call these."""

import mmseg  # noqa: F401 (first: see registration.py)

from ..data.options import DataOptions
from .costing import cost
from .exporting import export
from .publishing import publish
from .sweeping import sweep
from .testing import test
from .training import train

__all__ = ["DataOptions", "cost", "export", "publish", "sweep", "test", "train"]
