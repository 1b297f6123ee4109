"""What every runtime offers, and the two steps around it that they all share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import cv2
import numpy as np
from PIL import Image

from ..errors import ModelError
from ..zoo.description import Description


class Look(NamedTuple):
    """What a network makes of one picture, as (h, w) float32 logits that are stretched over it."""

    logits: np.ndarray  #: that a pixel belongs to the object
    #: That what is there is a real object, if the model has such a check.
    presence: np.ndarray | None = None


def to_looks(outputs: Sequence[np.ndarray]) -> list[Look]:
    """Splits a batch's (N, h, w) logits, and its presence if it has any, into looks."""
    if not all(np.isfinite(x).all() for x in outputs):
        raise ModelError("The model gave NaN. Its weights have diverged; use earlier ones.")
    return [Look(*maps) for maps in zip(*outputs, strict=True)]


#: Looks at each of (N, H, W, 3) uint8 RGB images. One thread at a time may call it.
Network = Callable[[np.ndarray], list[Look]]


@dataclass(frozen=True)
class Resize:
    """Stretches an image to the network's size."""

    height: int
    width: int
    method: str

    METHODS: ClassVar[dict[str, Any]] = {
        "cv2-bilinear": cv2.INTER_LINEAR,
        "cv2-bicubic": cv2.INTER_CUBIC,
        "cv2-area": cv2.INTER_AREA,
        "pillow-bilinear": Image.Resampling.BILINEAR,
        "pillow-bicubic": Image.Resampling.BICUBIC,
    }

    def __call__(self, rgb: np.ndarray) -> np.ndarray:
        size, method = (self.width, self.height), self.METHODS[self.method]
        if self.method.startswith("cv2"):
            return cv2.resize(rgb, size, interpolation=method)
        return np.array(Image.fromarray(rgb).resize(size, method))

    @classmethod
    def of_step(cls, step: dict[str, Any]) -> "Resize | None":
        """The same stretch as a pipeline's step, if that is all that the step does."""
        scale = step.get("scale")
        if step["type"] not in ("Resize", "CentredResize") or step.get("keep_ratio") or not scale:
            return None
        width, height = (scale, scale) if isinstance(scale, int) else scale
        method = f"{step.get('backend', 'cv2')}-{step.get('interpolation', 'bilinear')}"
        return cls(height, width, method) if method in cls.METHODS else None


@dataclass(frozen=True)
class LoadedModel:
    """A network in a runtime, with what its caller must do before and after it."""

    network: Network
    runtime: str
    #: The device and the number format, for the log.
    setting: str
    #: None if the network takes images at their own size.
    resize: Resize | None
    threshold: float
    #: None for an export of format version 1.
    description: Description | None
    align_corners: bool = False

    def prepare(self, rgb: np.ndarray) -> np.ndarray:
        """Makes the network's input from an image."""
        return self.resize(rgb) if self.resize else rgb


def to_probability(
    logits: np.ndarray,
    shape: Sequence[int],
    align_corners: bool = False,
    out: np.ndarray | None = None,
) -> np.ndarray:
    """Resizes (h, w) logits bilinearly to ``shape``, (height, width), and takes the sigmoid."""
    size = int(shape[1]), int(shape[0])
    x: Any = logits / 2  # for the sigmoid as a tanh, which cannot overflow
    if align_corners:
        steps = (np.array(x.shape[::-1]) - 1) / np.maximum(np.array(size) - 1, 1)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        x = cv2.warpAffine(x, np.c_[np.diag(steps), [0, 0]], size, out, flags, cv2.BORDER_REPLICATE)
    else:
        x = cv2.resize(x, size, out, interpolation=cv2.INTER_LINEAR)
    np.tanh(x, out=x)
    x += 1
    x /= 2
    return x
