"""Whether maps tell images with an object from empty ones. Nothing is stretched here."""

from typing import NamedTuple

import numpy as np

#: The first 8-bit level above a probability of 0.5.
MARKED = 128


class Detection(NamedTuple):
    """A set's figures. The first and the last are None if no image holds an object."""

    found: float | None  #: the share of images with an object in which some of it is marked
    false_alarms: float  #: the share of empty images in which anything is marked
    AUC: float | None  #: the chance that an object's map peaks above an empty image's


def detection(peaks: np.ndarray, has_object: np.ndarray) -> Detection | None:
    """Gives None unless an image is empty. ``peaks`` holds each map's ``MapScore.peaks``."""
    if has_object.all():
        return None
    empty, occupied = peaks[~has_object].max(axis=1), peaks[has_object]
    false_alarms = float(np.mean(empty >= MARKED))
    if not len(occupied):
        return Detection(None, false_alarms, None)
    return Detection(
        float(np.mean(occupied[:, 1] >= MARKED)), false_alarms, auc(occupied.max(axis=1), empty)
    )


def auc(positives: np.ndarray, negatives: np.ndarray) -> float:
    """The area under the ROC curve. A tie counts as half."""
    ordered = np.sort(negatives)
    ranks = ordered.searchsorted(positives, "left"), ordered.searchsorted(positives, "right")
    return float(np.mean(ranks) / len(negatives))
