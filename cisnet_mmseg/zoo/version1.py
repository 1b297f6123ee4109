"""Descriptions for files of format version 1, which hold none."""

from collections.abc import Mapping
from pathlib import PureWindowsPath
from typing import Any

from .config_text import parse_config
from .description import NO_LICENCE, Description

_NON_COMMERCIAL = "Non-commercial use only, like CAMO (reportedly CC BY-NC-SA 4.0)"


def _shipped(name: str, size: int, tokens: int, width: int) -> Description:
    backbone = f"vit_{name}_patch14_dinov2.lvd142m"
    model = dict(
        type="CODSegmentor",
        data_preprocessor=dict(
            type="CODDataPreProcessor",
            mean=[123.675, 116.28, 103.53],
            std=[58.395, 57.12, 57.375],
            bgr_to_rgb=True,
            size_divisor=1,
        ),
        backbone=dict(type="FrozenViT", model_name=backbone, img_size=size, blocks=(6, 9, 11, 12)),
        neck=dict(type="TokenPyramid", in_channels=tokens, out_channels=32, width=width),
        decode_head=dict(
            type="CISNetHead", in_channels=[32] * 4, channels=16, num_heads=4, sharpen=1.5
        ),
        test_cfg=dict(mode="whole"),
    )
    resize = dict(type="Resize", scale=(size, size), backend="pillow", interpolation="bicubic")
    return Description(name, NO_LICENCE, model, [resize, dict(type="PackSegInputs")], 0.5)


#: What these names meant when version 1 was written. They stay so when the shipped models change.
VERSION_1_MODELS = {
    "small": _shipped("small", size=518, tokens=1536, width=192),
    "base": _shipped("base", size=644, tokens=3072, width=256),
}


def by_shapes(state: Mapping[str, Any]) -> Description | None:
    """The shipped model of version 1 whose neck has the shape of these weights', if any has."""
    shape = tuple(getattr(state.get("neck.reduce.conv.weight"), "shape", ()))
    for description in VERSION_1_MODELS.values():
        neck = description.model["neck"]
        if shape == (neck["width"], neck["in_channels"], 1, 1):
            return description
    return None


def from_config_text(text: object) -> Description | None:
    """Describes a checkpoint by the config that mmengine stored in it, if that is plain data."""
    cfg = parse_config(text)
    try:
        head = cfg["model"]["decode_head"]
        head = head[-1] if isinstance(head, list) else head
        stock = head.get("out_channels") == 1 and head["type"] not in ("CISNetHead", "EAMNetHead")
        start = PureWindowsPath(cfg.get("load_from") or "")  # it knows both kinds of slash
        from_shipped = start.parts[-3:-1] == ("cisnet_mmseg", "weights")
        found = Description.of_config(
            cfg,
            name=PureWindowsPath(cfg.get("work_dir") or "model").name,
            licence=_NON_COMMERCIAL if from_shipped else NO_LICENCE,
            threshold=head.get("threshold") or (0.3 if stock else 0.5),
        )
    except (TypeError, LookupError, AttributeError):
        return None
    return found if found.is_whole() else None
