"""Says in plain words whether a fine-tune helped."""

from collections.abc import Sequence
from typing import Any

import numpy as np

#: In a run's log folder: its ``progress`` from 0 to 1, and at the end what :func:`compare` gives.
FILE = "fine_tune.json"
#: The least change in the mean Dice that is worth a word, and the fewest photos that are not few.
NOTICEABLE, ENOUGH = 0.01, 10
_VERDICTS = {
    "helped": "Fine-tuning helped.",
    "harmed": "Fine-tuning made the model worse{}. Check the masks, and add more photos.",
    "unclear": "Fine-tuning made no clear difference{}. Add photos that the model gets wrong.",
    "unknown": "No photo could be held out, so nothing shows whether fine-tuning helped.",
}


def compare(photos: Sequence[Sequence[float]], take_back: Sequence[str] = ()) -> dict[str, Any]:
    """Gives an ``outcome``, its ``verdict`` and the ``rows`` of a table.

    Each photo is whether it has an object, and its Dice before and after. An empty photo's Dice is
    1 if nothing is marked in it, and otherwise 0. The new weights are ``kept`` unless the outcome
    is one of ``take_back``.
    """
    columns = np.array(photos, float).reshape(-1, 3).T
    occupied, dice = columns[0] > 0, columns[1:]
    rows = []
    if count := occupied.sum():
        means = (f"{x:.2f}" for x in dice[:, occupied].mean(axis=1))
        rows.append([f"Overlap with your masks (Dice), in {_photos(count)}", *means])
    if count := (~occupied).sum():
        alarms = map(str, (dice[:, ~occupied] == 0).sum(axis=1))
        rows.append([f"False alarms, in {_photos(count, 'empty ')}", *alarms])
    outcome, gains = "unknown", dice[1] - dice[0]
    if rows:
        # A model that marks nothing any more would gain on every empty photo.
        lost = gains[occupied].mean() < -5 * NOTICEABLE if occupied.any() else False
        noise = max(gains.std() / len(gains) ** 0.5, NOTICEABLE)
        outcome = "harmed" if gains.mean() < -noise else "unclear"
        outcome = "helped" if gains.mean() > noise and not lost else outcome
    kept = outcome not in take_back
    verdict = _VERDICTS[outcome].format("" if kept else ", so the model was left as it was")
    if rows and not occupied.any():
        verdict += " No held-out photo has an object, so this says nothing about missed ones."
    elif rows and len(gains) < ENOUGH:
        verdict += f" With only {_photos(len(gains), 'held-out ')}, this is a rough guide."
    return dict(outcome=outcome, verdict=verdict, rows=rows, kept=kept)


def _photos(count: int, kind: str = "") -> str:
    return f"{count:,} {kind}photo{'s' * bool(count != 1)}"
