"""Scores that are the mean of others: over a method's seeds, and over a set's videos."""

import os
from dataclasses import replace

import numpy as np

from ..metrics import KEYS
from .tally import RESAMPLES, Results, SetScores

OVERALL = "Overall"


def method_of(run: str) -> str:
    """A run is named ``<method>`` or ``<method>/seed<N>``."""
    return run.partition("/")[0]


def over_seeds(results: Results) -> Results:
    """Joins each method's runs into one row."""
    runs: dict[str, dict[str, list[SetScores]]] = {}
    for run, sets in results.items():
        for name, scores in sets.items():
            runs.setdefault(method_of(run), {}).setdefault(name, []).append(scores)
    return {
        method: {name: mean_of_runs(found, method) for name, found in sets.items()}
        for method, sets in runs.items()
    }


def mean_of_runs(runs: list[SetScores], method: str) -> SetScores:
    """Adds the luck of training to each resample of the images.

    That is the mean's standard error times a draw from Student's t, since a bootstrap of so few
    seeds would be far too narrow. Each ``method`` gets its own draws.
    """
    if len(runs) == 1:
        return runs[0]
    from scipy.special import stdtrit

    errors = _figures(runs).std(axis=0, ddof=1) / np.sqrt(len(runs))
    quantiles = stdtrit(len(runs) - 1, (np.arange(RESAMPLES) + 0.5) / RESAMPLES)
    draws = np.random.default_rng([0, *os.fsencode(method)]).permutation(quantiles)
    return replace(
        runs[0],
        per_image=np.mean([run.per_image for run in runs], axis=0),
        curves=np.mean([run.curves for run in runs], axis=0),
        resampled=np.mean([run.resampled for run in runs], axis=0) + draws[:, None] * errors,
        resized=sum(run.resized for run in runs),
        parts=runs,
        seeds=len(runs),
    )


def mean_of_videos(videos: dict[str, SetScores]) -> SetScores:
    """Counts each video equally, and resamples whole videos, since their frames are alike."""
    parts = list(videos.values())
    picks = np.random.default_rng(0).multinomial(
        len(parts), [1 / len(parts)] * len(parts), RESAMPLES
    )
    return SetScores(
        [
            pair._replace(name=f"{name}/{pair.name}")
            for name, x in videos.items()
            for pair in x.pairs
        ],
        [file for x in parts for file in x.maps],
        np.concatenate([x.per_image for x in parts]),
        np.concatenate([x.object_shares for x in parts]),
        np.concatenate([x.peaks for x in parts]),
        np.mean([x.curves for x in parts], axis=0),
        picks @ _figures(parts) / len(parts),
        parts=parts,
    )


def _figures(parts: list[SetScores]) -> np.ndarray:
    return np.array([[part.figures[key] for key in KEYS] for part in parts])
