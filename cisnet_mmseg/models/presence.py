"""The check: whether what the mask marks is a real object."""

from collections.abc import Sequence

from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor, nn
from torch.nn import functional as F

from ..data.scenes import SOMEWHERE
from ..errors import InputError
from .blocks.layers import at_least_float32, no_autocast

#: How many tokens stand for a false alarm that the mask missed, or for an unplaced object.
TOP = 6


@MODELS.register_module()
class PresenceHead(BaseModule):
    """Gives each of ``FrozenViT``'s tokens a logit. Their mean over a candidate says if it is real.

    It shares no weight with the mask, which is so left free to mark the likeliest thing anywhere.

    Args:
        in_channels: How many of the tokens' last channels it reads; in a config, all by default.
        calibration: The weights of its own logit and of the mask's in the verdict, and a constant.
            They are chosen on held-out images.
    """

    def __init__(
        self,
        in_channels: int,
        channels: int = 64,
        dropout: float = 0.2,
        calibration: Sequence[float] = (1.0, 0.0, 0.0),
    ) -> None:
        super().__init__()
        self.calibration = calibration
        self.dropout = nn.Dropout2d(dropout)
        self.local = nn.Conv2d(in_channels, channels, 1)
        self.whole = nn.Conv2d(in_channels, channels, 1, bias=False)
        self.norm = nn.BatchNorm2d(channels)
        self.classify = nn.Conv2d(channels, 1, 1)

    def forward(self, features: Sequence[Tensor]) -> Tensor:
        """Gives (B, 1, h, w) float32 logits."""
        if len(features) != 3:
            raise InputError("PresenceHead needs a FrozenViT with class_token=True.")
        tokens, summary = (x[:, -self.local.in_channels :] for x in features[1:])
        x = self.local(self.dropout(tokens)) + self.whole(self.dropout(summary[..., None, None]))
        x = F.relu(self.norm(x))
        with no_autocast(x):
            return self.classify(at_least_float32(x))

    def calibrate(self, logits: Tensor, mask_logits: Tensor) -> Tensor:
        """Gives the logits that the search averages. A mask that is sure of itself counts too."""
        own, mask, constant = self.calibration
        return own * logits + mask * mask_logits + constant

    def loss(self, logits: Tensor, mask_logits: Tensor, label: Tensor) -> dict[str, Tensor]:
        """Learns yes from the labelled objects, and no from whatever else the mask marks."""

        def shares(x: Tensor) -> Tensor:
            return F.adaptive_avg_pool2d(x.float(), (logits.shape[2], logits.shape[3]))

        real, marked = shares(label == 1), shares(mask_logits.detach().sigmoid())
        clear = F.max_pool2d(shares(label != 0), 3, 1, 1) == 0  # not even next to an object
        z, real, marked, clear = (x.flatten(1) for x in (logits, real, marked, clear))
        top = min(TOP, z.shape[1])
        worst = z.masked_fill(~clear, -30).topk(top).values
        likeliest = z.gather(1, (z.detach() + marked.logit(1e-3)).topk(top).indices)
        unplaced = label[:, 0, 0, 0] == SOMEWHERE
        yes = _region_loss(-z, real) + unplaced * F.softplus(-likeliest.mean(1))
        no = _region_loss(z, marked * clear) + F.softplus(worst).mean(1) / 2
        return {"loss_presence": (yes + no).mean()}


def _region_loss(z: Tensor, weights: Tensor) -> Tensor:
    """Pushes down the logits' mean over a region, and half as much each one. Both are (B, n)."""
    total = weights.sum(1)
    weights = weights / total.clamp_min(1e-6)[:, None]
    losses = F.softplus((weights * z).sum(1)) + (weights * F.softplus(z)).sum(1) / 2
    return total.clamp_max(1) * losses
