"""Training, testing, publishing and exporting. The commands only parse and call these."""

import mmseg  # noqa: F401 (first: see registration.py)

from ..data.options import DataOptions
from .exporting import export
from .publishing import publish
from .sweeping import sweep
from .testing import test
from .training import train

__all__ = ["DataOptions", "export", "publish", "sweep", "test", "train"]
