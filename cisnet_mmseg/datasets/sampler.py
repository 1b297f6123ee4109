"""Epochs whose length and mix suit a fine-tune."""

import math
from collections.abc import Iterator
from itertools import chain, count, islice
from typing import Any

import numpy as np
from mmengine.dataset import DefaultSampler
from mmseg.registry import DATA_SAMPLERS

from ..parallel import default_workers, ordered_map

#: The largest share of an epoch that empty photos take.
MOST_EMPTY = 1 / 3


@DATA_SAMPLERS.register_module()
class FineTuneSampler(DefaultSampler):
    """Draws ``scale * n ** (2 / 3)`` photos with an object an epoch, if there are ``n`` of them.

    So a few photos are seen often, and many take no longer than they need. Empty photos are added
    in proportion, up to a third. Each kind is taken in turn, across the epochs.
    """

    def __init__(self, dataset: Any, scale: float = 2.9, **kwargs: Any) -> None:
        super().__init__(dataset, **kwargs)
        pairs = (dataset.get_data_info(i)["pair"] for i in range(len(dataset)))
        occupied = np.fromiter(
            ordered_map(lambda pair: pair.read_mask().any(), pairs, default_workers()), bool
        )
        self.kinds = np.flatnonzero(occupied), np.flatnonzero(~occupied)
        share = min(1 - occupied.mean(), MOST_EMPTY)
        drawn = scale * max(int(occupied.sum()), 1) ** (2 / 3)
        self.counts = round(drawn) * occupied.any(), math.ceil(drawn * share / (1 - share))
        self.num_samples = math.ceil(sum(self.counts) / self.world_size)

    def __iter__(self) -> Iterator[int]:
        drawn = np.array([i for kind in (0, 1) for i in self._turn(kind)])
        np.random.default_rng([self.seed, self.epoch]).shuffle(drawn)
        padded = np.resize(drawn, self.num_samples * self.world_size)
        return iter(padded[self.rank :: self.world_size].tolist())

    def _turn(self, kind: int) -> Iterator[int]:
        members, length = self.kinds[kind], int(self.counts[kind])
        first, start = divmod(self.epoch * length, max(len(members), 1))
        passes = (
            np.random.default_rng([self.seed, kind, n]).permutation(members) for n in count(first)
        )
        return islice(chain.from_iterable(passes), start, start + length)
