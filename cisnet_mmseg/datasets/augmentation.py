"""The training transforms that MMSegmentation lacks."""

from typing import Any

import numpy as np
from mmcv.transforms import BaseTransform
from mmseg.datasets.transforms import Resize
from mmseg.registry import TRANSFORMS
from PIL import Image, ImageEnhance

from ..io.masks import resize_mask

Range = tuple[float, float]


@TRANSFORMS.register_module()
class CentredResize(Resize):
    """``Resize`` that samples labels at pixel centres, where the stock one is half a pixel off."""

    def _resize_seg(self, results: dict[str, Any]) -> None:
        for key in results.get("seg_fields", []):
            results[key] = resize_mask(results[key], results["img"].shape)


@TRANSFORMS.register_module()
class RandomBorderCrop(BaseTransform):
    """A centred crop that removes up to ``border`` pixels a dimension, and never half of it."""

    def __init__(self, border: int = 30) -> None:
        self.border = border

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        window = []
        for side in results["img"].shape[:2]:
            cut = np.random.randint(min(self.border, (side - 1) // 2) + 1)
            window.append(slice(cut // 2, side - (cut - cut // 2)))
        for key in ["img", *results.get("seg_fields", [])]:
            results[key] = results[key][tuple(window)]
        results["img_shape"] = results["img"].shape[:2]
        return results


@TRANSFORMS.register_module()
class RandomEnhance(BaseTransform):
    """Pillow's four enhancers on a BGR image, each with a factor from its range. 1 is no change."""

    def __init__(
        self,
        brightness: Range = (0.5, 1.5),
        contrast: Range = (0.5, 1.5),
        saturation: Range = (0.0, 2.0),
        sharpness: Range = (0.0, 3.0),
    ) -> None:
        self.steps = (
            (ImageEnhance.Brightness, brightness),
            (ImageEnhance.Contrast, contrast),
            (ImageEnhance.Color, saturation),
            (ImageEnhance.Sharpness, sharpness),
        )

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        image = Image.fromarray(results["img"][..., ::-1])
        for enhancer, (low, high) in self.steps:
            image = enhancer(image).enhance(np.random.uniform(low, high))
        results["img"] = np.ascontiguousarray(np.asarray(image)[..., ::-1])
        return results
