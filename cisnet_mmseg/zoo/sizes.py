"""Sets a config's image size in all the places that hold it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..errors import ModelError


def set_size(cfg: Any, size: int, *, train: int | None = None, tta: Sequence[int] = ()) -> None:
    """Stretches the images of a config to ``size`` pixels a side.

    Example, in a config and below its ``_base_``::

        from cisnet_mmseg import set_size

        set_size(_base_, 384)

    Args:
        train: The size in training, if it differs.
        tta: The sizes of ``cisnet test --tta``. By default a quarter less, ``size``, and a quarter
            more, as multiples of 32 or of DINOv2's patch.
    """
    backbone = cfg.get("model", {}).get("backbone", {})
    step = 14 if "patch14" in backbone.get("model_name", "") else 32
    for side in (size, train or size, *tta):
        if not isinstance(side, int) or side < step or (step == 14 and side % step):
            wanted = "a multiple of DINOv2's 14" if step == 14 else "a whole number from 32 up"
            raise ModelError(f"set_size was given {side!r}. Give {wanted}.")
    quarter = max(round(size / 4 / step), 1) * step
    tta = tta or [side for side in (size - quarter, size, size + quarter) if side]
    cfg["size"] = size, size
    if "img_size" in backbone:
        backbone["img_size"] = size
    for key, setting in cfg.items():
        side = (train or size) if key.startswith("train") else size
        for part in _dicts(setting) if key.endswith(("pipeline", "dataloader")) else ():
            if part.get("type") in ("Resize", "CentredResize"):
                part["scale"] = side, side
            elif part.get("type") in ("FixedViews", "SearchViews"):
                part["size"] = side
            elif part.get("type") == "TestTimeAug":
                resize = part["transforms"][0][0]
                part["transforms"][0] = [type(resize)(resize, scale=(x, x)) for x in tta]


def _dicts(value: Any) -> Iterator[Any]:
    """Each mapping in a setting, after those inside it."""
    if isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _dicts(item)
    if isinstance(value, Mapping):
        yield value
