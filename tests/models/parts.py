"""Small inputs and heads for the tests."""

import torch
from mmengine.structures import PixelData
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample

WIDTHS = [8, 12, 20, 24]


def build_head(kind, **settings):
    return MODELS.build(dict(type=kind, in_channels=WIDTHS, channels=16) | settings)


def scrambled(module):
    """In float64, with no parameter left at a value that could hide a mistake."""
    with torch.no_grad():
        for parameter in module.double().parameters():
            parameter.add_(0.1 * torch.randn_like(parameter))
    return module


def pyramid(batch=2, size=(45, 70), dtype=torch.float32):
    return [
        torch.randn(batch, width, *(-(-side // stride) for side in size), dtype=dtype)
        for width, stride in zip(WIDTHS, (4, 8, 16, 32), strict=True)
    ]


def labels(batch=2, size=(45, 70)):
    """(B, 1, H, W) blobs."""
    field = torch.nn.functional.interpolate(torch.randn(batch, 1, 5, 5), size, mode="bicubic")
    return (field > 0.3).long()


def samples(label):
    return [SegDataSample(gt_sem_seg=PixelData(data=x)) for x in label]


def objective(terms):
    return sum(value for key, value in terms.items() if "loss" in key)
