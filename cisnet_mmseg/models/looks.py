"""A segmentor's side of the search."""

from typing import Any

import cv2
import numpy as np
import torch
from mmengine.structures import PixelData
from mmseg.structures import SegDataSample
from mmseg.utils import SampleList
from torch import Tensor

from ..errors import ModelError
from ..inference.boxes import Box
from ..inference.network import Look, to_looks
from ..inference.search import Search
from ..io.images import read_image
from .losses.base import foreground_logit
from .probability import threshold_of, undo_augmentation


def look_at(segmentor: Any, inputs: Tensor, samples: SampleList) -> list[Look]:
    """Runs any binary segmentor on a preprocessed batch."""
    metas = [sample.metainfo for sample in samples]
    maps = segmentor.look(inputs) if getattr(segmentor, "presence_head", None) else None
    if maps is None or segmentor.test_cfg.get("mode", "whole") != "whole":
        logits = foreground_logit(segmentor.inference(inputs, metas))
        maps = logits if maps is None else torch.cat([logits, maps[:, 1:]], dim=1)
    arrays = (x.detach().cpu().numpy() for x in map(undo_augmentation, maps, metas))
    return [look for x in arrays for look in to_looks(list(x[:, None]))]


def search_samples(segmentor: Any, inputs: Tensor, samples: SampleList) -> SampleList:
    """Fills in each sample's prediction, and its ``score``, as ``Predictor`` would.

    The zoom needs the photo at its own size, which only its file has. A sample without a file gets
    one checked look.
    """

    def network(images: np.ndarray) -> list[Look]:
        shapes = dict.fromkeys(("img_shape", "ori_shape"), images.shape[1:3])
        bgr = [
            torch.from_numpy(cv2.cvtColor(x, cv2.COLOR_RGB2BGR)).permute(2, 0, 1) for x in images
        ]
        batch = dict(inputs=bgr, data_samples=[SegDataSample(metainfo=shapes) for _ in bgr])
        data = segmentor.data_preprocessor(batch, False)
        return look_at(segmentor, data["inputs"], data["data_samples"])

    if segmentor.presence_head and not segmentor.presence_head.norm.num_batches_tracked:
        raise ModelError(
            "The config has a check, and the weights have none. Use the config that they were "
            "trained with: for a fine-tune of 0.1.0's `small`, cisnet_dinov2-s_camo-518."
        )
    threshold = threshold_of(segmentor.decode_head)
    for sample, first in zip(samples, look_at(segmentor, inputs, samples), strict=True):
        search, file = segmentor.search, sample.get("img_path")
        if file and search.level != "fast":
            rgb = read_image(file)
        else:
            search = Search("fast", search.min_confidence)
            rgb = np.broadcast_to(np.uint8(0), (*sample.ori_shape[:2], 3))
        findings = search(rgb, first, network)
        probability = findings.probability(Box.of_image(rgb.shape), sample.ori_shape, threshold)
        set_prediction(sample, probability, threshold)
        sample.set_metainfo(dict(score=findings.score))
    return samples


def set_prediction(sample: SegDataSample, probability: np.ndarray, threshold: float) -> None:
    """Stores an (H, W) map as MMSegmentation stores the result of a head with one channel."""
    data = torch.from_numpy(probability)[None]
    sample.seg_logits = PixelData(data=data)
    sample.pred_sem_seg = PixelData(data=(data > threshold).to(data))
