"""Quantises an OpenVINO model."""

import logging
from typing import Any

import numpy as np

from ..inference.extras import import_extra

#: The inputs of matrix products this wide, as in DINOv2-B, have outliers that int8 cannot hold.
TOO_WIDE = 3072


def quantise(model: Any, calibration: list[np.ndarray]) -> Any:
    """The model with its backbone in int8, calibrated on (H, W, 3) images of its input size."""
    nncf = import_extra("nncf")
    nncf.set_log_level(logging.ERROR)
    # NNCF 3.5 renamed it, and does not install on Python 3.10.
    scope = nncf.Scope if hasattr(nncf, "Scope") else nncf.IgnoredScope
    return nncf.quantize(
        model,
        nncf.Dataset(calibration, lambda image: image[None]),
        subset_size=len(calibration),
        model_type=nncf.ModelType.TRANSFORMER,
        ignored_scope=scope(_not_in_int8(model), validate=False),
    )


def _not_in_int8(model: Any) -> list[str]:
    """The widest layers, and all but the backbone: a head's products magnify the rounding."""
    # A model with a check is traced through `look`, which leaves the outer name off.
    return [
        op.get_friendly_name()
        for op in model.get_ops()
        if not op.get_friendly_name().startswith(("/model/backbone/", "/backbone/"))
        or (op.get_type_name() == "MatMul" and _fan_in(op) >= TOO_WIDE)
    ]


def _fan_in(product: Any) -> int:
    shape = list(product.input(1).get_partial_shape())
    return shape[0].get_max_length() if len(shape) == 2 else 0
