"""Refuses stock settings that train a one-channel head wrongly without a word."""

from mmseg.models import losses
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from torch import nn

from ...errors import InputError
from .base import BinaryLoss

_SOFTMAX = "takes a softmax over one channel, which is always 1, so nothing is learned"


def losses_of(head: BaseDecodeHead) -> list[nn.Module]:
    """A head's losses, whether it has one or several."""
    loss = head.loss_decode
    return list(loss) if isinstance(loss, nn.ModuleList) else [loss]


def check_losses(head: BaseDecodeHead) -> None:
    """Raises :class:`InputError` if the head's losses or sampler do not suit its channels."""
    name = type(head).__name__
    for loss in losses_of(head):
        if head.num_classes > 2 and isinstance(loss, BinaryLoss):
            raise InputError(
                f"{type(loss).__name__} is binary, but {name} has {head.num_classes} classes. "
                "Use loss_decode=dict(type='CrossEntropyLoss')."
            )
        if head.out_channels == 1 and (fault := _one_channel_fault(loss)):
            raise InputError(
                f"{name} has one output channel, and there {type(loss).__name__} {fault}. "
                "Use StructureLoss or CrossEntropyLoss with use_sigmoid=True, "
                "or give the head out_channels=2."
            )
    if head.out_channels == 1 and getattr(head.sampler, "thresh", None) is not None:
        raise InputError(
            f"{name} has one output channel, but OHEMPixelSampler with `thresh` reads a second. "
            "Remove the sampler, or give the head out_channels=2."
        )


def _one_channel_fault(loss: nn.Module) -> str | None:
    if isinstance(loss, losses.DiceLoss):
        return "takes the background for its target"
    softmax = (
        isinstance(
            loss, losses.TverskyLoss | losses.OhemCrossEntropy | losses.HuasdorffDisstanceLoss
        )
        or (isinstance(loss, losses.CrossEntropyLoss) and not loss.use_sigmoid)
        or (isinstance(loss, losses.LovaszLoss) and loss.cls_criterion.__name__ != "lovasz_hinge")
    )
    return _SOFTMAX if softmax else None
