"""A pyramid from a vision transformer's tokens."""

from collections.abc import Sequence

from mmcv.cnn import ConvModule
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor, nn
from torch.nn import functional as F

from ..blocks.layers import BATCH_NORM, cbr


@MODELS.register_module()
class TokenPyramid(BaseModule):
    """Turns ``FrozenViT``'s image and tokens into four levels of ``out_channels``, finest first.

    Args:
        in_channels: The width of the tokens. A ``CODSegmentor`` takes it from the backbone.
        width: The channels to which the tokens are reduced.
        scales: Each level's side, in cells a token. A token knows where in its patch an outline
            runs, so each cell gets its own projection.
        stem_channels: The width of a stem on the image, which adds detail to the finest level.
        dropout: The share of the tokens' channels that each training image loses.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        width: int = 192,
        scales: Sequence[int] = (4, 2, 1, 1),
        stem_channels: int = 16,
        dropout: float = 0.1,
        norm_cfg: dict = BATCH_NORM,
    ) -> None:
        super().__init__()
        self.scales = tuple(scales)
        self.dropout = nn.Dropout2d(dropout)
        self.reduce = cbr(in_channels, width, 1, norm_cfg)
        self.context = cbr(width, width, 3, norm_cfg)
        self.cells = nn.ModuleList(nn.Conv2d(width, out_channels * s * s, 1) for s in scales)
        self.stem = nn.Sequential(
            ConvModule(3, stem_channels, 4, stride=2, padding=1, norm_cfg=norm_cfg),
            cbr(stem_channels, stem_channels, 3, norm_cfg),
            nn.Conv2d(stem_channels, out_channels, 1),
        )

    def forward(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        image, tokens = inputs[:2]
        x = self.reduce(self.dropout(tokens))
        x = x + self.context(x)
        levels = [F.pixel_shuffle(cells(x), self.scales[i]) for i, cells in enumerate(self.cells)]
        H, W = levels[0].shape[2:]
        image = F.interpolate(image, (2 * H, 2 * W), mode="bilinear", align_corners=False)
        levels[0] = levels[0] + self.stem(image)
        return levels
