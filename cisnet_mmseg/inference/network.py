"""What every runtime offers."""

from typing import Any, Protocol

import numpy as np


class Network(Protocol):
    """Three stages. The first and the last may run on other threads, beside ``run``."""

    runtime: str
    threshold: float

    def prepare(self, rgb: np.ndarray) -> Any:
        """The input for an (H, W, 3) uint8 image."""

    def run(self, prepared: Any) -> Any:
        """The network's output."""

    def finish(self, output: Any, shape: tuple[int, ...]) -> np.ndarray:
        """Probabilities at the image's (height, width)."""
