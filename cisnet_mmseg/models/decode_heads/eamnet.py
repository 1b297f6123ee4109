"""EAMNet's decode head."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from mmseg.registry import MODELS
from torch import Tensor, nn

from ...errors import InputError
from ..blocks.eia import EIA
from ..blocks.gca import GCA
from ..blocks.layers import cb, up
from ..blocks.sea import SEA
from .base import PyramidHead


@MODELS.register_module()
class EAMNetHead(PyramidHead):
    """A mask branch and an edge branch that guide each other, from coarse to fine.

    Returns the finest mask logits. Training supervises three levels of each branch.

    Args:
        mask_gca: Whether GCA filters the mask branch's detail feature.
        edge_gca: The same for the edge branch.
        level_weights: The loss weight of each level, finest first.
        loss_edge: The loss of the edge logits, which gets the mask as its label.
    """

    def __init__(
        self,
        in_channels: Sequence[int],
        channels: int = 64,
        *,
        mask_gca: bool = True,
        edge_gca: bool = True,
        level_weights: tuple[float, float, float] = (1.0, 0.5, 0.25),
        loss_edge: dict | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(in_channels, channels, **kwargs)
        if self.num_classes > 2:
            raise InputError(
                f"EAMNetHead outlines one object class, but num_classes is {self.num_classes}. "
                "Use CISNetHead for more classes."
            )
        norm = self.norm_cfg

        def three(block: type[nn.Module]) -> nn.ModuleList:
            return nn.ModuleList(block(channels, norm) for _ in range(3))

        self.mask_reduce = nn.ModuleList(cb(c, channels, 1, norm) for c in in_channels)
        self.edge_reduce = nn.ModuleList(cb(c, channels, 1, norm) for c in in_channels)
        self.mask_gca = three(GCA) if mask_gca else None
        self.edge_gca = three(GCA) if edge_gca else None
        self.sea = three(SEA)
        self.eia = three(EIA)
        # The finest mask level has the base class's conv_seg.
        self.side_seg = nn.ModuleList(nn.Conv2d(channels, self.out_channels, 1) for _ in range(2))
        self.edge_seg = nn.ModuleList(nn.Conv2d(channels, 1, 1) for _ in range(3))
        self.level_weights = level_weights
        self.loss_edge = MODELS.build(loss_edge or dict(type="EdgeDiceLoss"))

    def branches(self, inputs: Sequence[Tensor]) -> tuple[list[Tensor], list[Tensor]]:
        """The mask features S_1..S_3 and the edge features E_1..E_3."""
        levels = self.levels(inputs)
        s = [self.mask_reduce[i](x) for i, x in enumerate(levels)]
        e = [self.edge_reduce[i](x) for i, x in enumerate(levels)]
        for i in (2, 1, 0):
            # s[0] and e[0] are the detail features until the last round replaces them.
            if self.mask_gca is not None:
                s[0] = self.mask_gca[i](s[0], s[i + 1])
            if self.edge_gca is not None:
                e[0] = self.edge_gca[i](e[0], e[i + 1])
            e[i] = self.sea[i](e[i], e[i + 1], s[i + 1])
            s[i] = self.eia[i](s[i], s[i + 1], e[i])
        return s[:3], e[:3]

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        return self.cls_seg(self.branches(inputs)[0][0])

    def forward_with_edges(self, inputs: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        """The finest mask logits and the finest edge logits."""
        s, e = self.branches(inputs)
        return self.cls_seg(s[0]), self.classify(self.edge_seg[0], e[0])

    def supervise(self, inputs: Sequence[Tensor], label: Tensor) -> dict[str, Tensor]:
        s, e = self.branches(inputs)
        totals: dict[str, Any] = defaultdict(float)
        for i, conv_seg in enumerate([self.conv_seg, *self.side_seg]):
            mask = up(self.classify(conv_seg, s[i]), label, self.align_corners)
            edge = up(self.classify(self.edge_seg[i], e[i]), label, self.align_corners)
            terms = self.loss_terms(mask, label)
            terms[self.loss_edge.loss_name] = self.loss_edge(
                edge, label[:, 0], ignore_index=self.ignore_index
            )
            for name, term in terms.items():
                totals[name] = totals[name] + self.level_weights[i] * term
            if i == 0:
                score = self.training_score(mask, label)
        return dict(totals) | score
