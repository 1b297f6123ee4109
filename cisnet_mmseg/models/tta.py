"""Test-time augmentation that is right for one channel."""

from dataclasses import replace
from typing import Any

import torch
from mmengine.model import BaseTTAModel
from mmengine.structures import PixelData
from mmseg.registry import MODELS
from mmseg.utils import SampleList

from .probability import class_probabilities
from .segmentor import CODSegmentor


@MODELS.register_module()
class CODTTAModel(BaseTTAModel):
    """Averages the views' probabilities, into ``seg_logits`` as well as ``pred_sem_seg``.

    Stock ``SegTTAModel`` applies the sigmoid a second time and keeps the last view's logits.
    Each view takes one look, since a zoom would be the same in all of them.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if isinstance(self.module, CODSegmentor):
            self.module.search = replace(self.module.search, level="fast")

    def merge_preds(self, data_samples_list: list[SampleList]) -> SampleList:
        merged = []
        for views in data_samples_list:
            sample = views[0]
            mean = sum(class_probabilities(view.seg_logits.data) for view in views) / len(views)
            assert isinstance(mean, torch.Tensor)
            if len(mean) == 1:
                scores, labels = mean, (mean > self.module.decode_head.threshold).to(mean)
            else:
                scores = mean.clamp_min(torch.finfo(mean.dtype).tiny).log()
                labels = mean.argmax(dim=0, keepdim=True)
            sample.seg_logits, sample.pred_sem_seg = PixelData(data=scores), PixelData(data=labels)
            if "pred_edge_map" in sample:
                edges = sum(view.pred_edge_map.data for view in views) / len(views)
                sample.pred_edge_map = PixelData(data=edges)
            merged.append(sample)
        return merged
