"""A set's scores and their bootstrap, gathered one map at a time."""

from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean, stdev
from typing import NamedTuple

import numpy as np

from ..data.pairs import Pair
from ..metrics import CURVES, KEYS, MapScore
from ..metrics.detection import detection
from ..metrics.names import SWEPT

RESAMPLES = 1000
_BATCH = 256
_MAXIMA = [KEYS.index(f"max{name}") for name in SWEPT]


class Interval(NamedTuple):
    """A figure and its 95% percentile bootstrap interval."""

    value: float
    low: float
    high: float

    @classmethod
    def around(cls, value: float, resampled: np.ndarray) -> "Interval":
        return cls(value, *np.percentile(resampled, [2.5, 97.5]).tolist())


@dataclass
class SetScores:
    """One method's scores on one set."""

    pairs: list[Pair]
    maps: list[str]  #: each pair's map file; empty strings if the maps were not saved
    per_image: np.ndarray  #: (images, KEYS); here a maximum is that of the image's own curve
    object_shares: np.ndarray
    peaks: np.ndarray  #: (images, 2): each map's ``MapScore.peaks``
    curves: np.ndarray  #: (CURVES, 256), the mean over the images
    resampled: np.ndarray  #: (RESAMPLES, KEYS): the set's figures on each resample
    resized: int = 0  #: maps that had to be brought to their mask's size
    #: If these are the mean of several scores, such as those of seeds or videos: each of them.
    parts: list["SetScores"] = field(default_factory=list)
    seeds: int = 1  #: how many training runs they are of

    @cached_property
    def figures(self) -> dict[str, float]:
        """The set's figures. A maximum is that of the mean curve, as in the field's tables."""
        if self.parts:
            return {key: fmean(part.figures[key] for part in self.parts) for key in KEYS}
        values = self.per_image.mean(axis=0)
        values[_MAXIMA] = self.curves[: len(SWEPT)].max(axis=1)
        return dict(zip(KEYS, values.tolist(), strict=True))

    @cached_property
    def detection(self) -> dict[str, float]:
        """The figures of ``Detection`` that the set allows: none, unless it has empty images."""
        if self.seeds > 1:
            return {k: fmean(x.detection[k] for x in self.parts) for k in self.parts[0].detection}
        figures = detection(self.peaks, self.object_shares > 0)
        return {k: x for k, x in figures._asdict().items() if x is not None} if figures else {}

    def deviation(self, key: str) -> float | None:
        """The sample standard deviation of a figure over the seeds, if there are several."""
        return stdev(run.figures[key] for run in self.parts) if self.seeds > 1 else None

    def interval(self, key: str) -> Interval:
        """How far the figure would move on another sample of such images, and of any seeds."""
        return Interval.around(self.figures[key], self.resampled[:, KEYS.index(key)])

    def difference(self, other: "SetScores", key: str) -> Interval:
        """This figure minus the other's, with both on the same resamples of the same images."""
        if [pair.name for pair in self.pairs] != [pair.name for pair in other.pairs]:
            raise ValueError("A paired difference needs the same images in the same order.")
        differences = (self.resampled - other.resampled)[:, KEYS.index(key)]
        return Interval.around(self.figures[key] - other.figures[key], differences)


#: By method, then by set.
Results = dict[str, dict[str, SetScores]]


class Tally:
    """Adds up the scores of ``pairs``, given in their order, without keeping any map's curves.

    How often each resample draws an image is decided when the image arrives: a binomial share of
    the draws left. That is the ordinary bootstrap, and equal counts get equal resamples.
    """

    def __init__(self, pairs: list[Pair], maps: list[str]) -> None:
        n = len(pairs)
        self._scores = SetScores(
            pairs,
            maps,
            np.empty((n, len(KEYS))),
            np.empty(n),
            np.empty((n, 2), np.uint8),
            np.zeros((len(CURVES), 256)),
            np.empty(0),
        )
        self._added = 0
        self._batch: list[np.ndarray] = []
        self._random = np.random.default_rng(0)
        self._draws_left = np.full(RESAMPLES, n)
        self._sums = np.zeros((RESAMPLES, len(KEYS) + 256 * len(SWEPT)))

    def add(self, score: MapScore, resized: bool = False) -> None:
        scores, curves = self._scores, score.curves
        scores.per_image[self._added] = score.values
        scores.object_shares[self._added] = score.object_share
        scores.peaks[self._added] = score.peaks
        scores.curves += curves / len(scores.pairs)
        scores.resized += resized
        self._added += 1
        self._batch.append(np.concatenate([score.values, curves[: len(SWEPT)].ravel()]))
        if len(self._batch) == _BATCH or self._added == len(scores.pairs):
            self._resample()

    def _resample(self) -> None:
        n = len(self._batch)
        to_come = len(self._scores.pairs) - self._added
        draws = self._random.binomial(self._draws_left, n / (n + to_come))
        self._draws_left -= draws
        picks = np.repeat(np.arange(RESAMPLES) * n, draws) + self._random.integers(
            n, size=draws.sum()
        )
        counts = np.bincount(picks, minlength=RESAMPLES * n).reshape(RESAMPLES, n)
        self._sums += counts.astype(float) @ np.stack(self._batch)
        self._batch.clear()

    def finish(self) -> SetScores:
        """The result, once every pair has been added."""
        if self._added != len(self._scores.pairs):
            raise ValueError(f"Only {self._added} of {len(self._scores.pairs)} maps were added.")
        means = self._sums / self._added
        resampled = means[:, : len(KEYS)].copy()
        resampled[:, _MAXIMA] = means[:, len(KEYS) :].reshape(RESAMPLES, -1, 256).max(axis=2)
        self._scores.resampled = resampled
        return self._scores
