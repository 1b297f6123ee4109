"""Reads and writes images, masks and videos."""

import os

StrPath = str | os.PathLike[str]
