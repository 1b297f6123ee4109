"""The project's readers as transforms."""

from typing import Any

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmseg.registry import TRANSFORMS

from ..io.images import read_image
from ..io.masks import read_mask, resize_mask


@TRANSFORMS.register_module()
class LoadPhoto(BaseTransform):
    """``LoadImageFromFile`` for every kind of image that :func:`read_image` knows. Gives BGR."""

    def __init__(self, to_float32: bool = False) -> None:
        self.to_float32 = to_float32

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        image = cv2.cvtColor(read_image(results["img_path"]), cv2.COLOR_RGB2BGR)
        results["img"] = image.astype(np.float32) if self.to_float32 else image
        results["img_shape"] = results["ori_shape"] = image.shape[:2]
        return results


@TRANSFORMS.register_module()
class LoadObjectMask(BaseTransform):
    """``LoadAnnotations`` for every kind of label. Gives 0, 1, and 255 for "ignore".

    The mask is stretched over the image as it stands at this step, so load it before any crop,
    flip or rotation. With ``keep_size``, for testing, it keeps its size and becomes the size to
    which the logits are resized. A sample with no mask passes through.
    """

    def __init__(self, keep_size: bool = False) -> None:
        self.keep_size = keep_size

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        if "seg_map_path" not in results:
            return results
        pair = results.get("pair")
        mask = pair.read_labels() if pair else read_mask(results["seg_map_path"])
        if self.keep_size:
            results["ori_shape"] = mask.shape
        else:
            mask = resize_mask(mask, results["img"].shape)
        results["gt_seg_map"] = mask
        results.setdefault("seg_fields", []).append("gt_seg_map")
        return results


def with_our_readers(step: Any, test_mode: bool) -> Any:
    """A pipeline config with the two stock loaders replaced, at any depth.

    Configs name the stock ones because ``inference_model`` and ``MMSegInferencer`` look for
    those names. Stock ``LoadAnnotations`` would take an object of 255 for "ignore".
    """
    if isinstance(step, list | tuple):
        return type(step)(with_our_readers(item, test_mode) for item in step)
    if not isinstance(step, dict):
        return step
    if step.get("type") == "LoadImageFromFile":
        return dict(type="LoadPhoto", to_float32=step.get("to_float32", False))
    if step.get("type") == "LoadAnnotations":
        return dict(type="LoadObjectMask", keep_size=test_mode)
    return {key: with_our_readers(value, test_mode) for key, value in step.items()}
