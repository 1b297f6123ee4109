"""A model on what CAMO lacks: empty scenes, small objects among clutter, and night shots.

python -m benchmarks.hard_scenes DATA_ROOT [--model MODEL] [--search LEVEL] [--holdout SHARE]
"""

import argparse
import re
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from cisnet_mmseg import Prediction, Predictor
from cisnet_mmseg.metrics import PAPER_MEASURES, measure
from cisnet_mmseg.metrics.detection import auc
from cisnet_mmseg.scoring.tally import Tally

from .scenes import Scene, make_scenes

BINS = 10
#: The kinds that are real photos, on which the score's calibration is measured.
REAL = ("CAMO", "CAMO's backgrounds", "BSDS500, with an object", "BSDS500, empty")


def judge(scene: Scene, result: Prediction) -> dict:
    truth = scene.mask
    has_object = truth is None or bool(truth.any())
    row = dict(has_object=has_object, score=result.score, marked=result.mask.any(), objects=[])
    if truth is not None:
        if has_object:
            row["measures"] = measure(result.probability, truth > 0)
            row["marked"] = result.mask[truth > 0].any()
        for found in result.objects:
            x, y, width, height = found["box"]
            place = np.s_[y : y + height, x : x + width]
            row["objects"].append((found["confidence"], truth[place][result.mask[place]].any()))
    return row


def measures(rows: list[dict]) -> list[str]:
    """Each measure with its 95% interval, if the scenes have masks of objects."""
    if "measures" not in rows[0]:
        return []
    tally = Tally(rows, [])
    for row in rows:
        tally.add(row["measures"])
    scores = tally.finish()
    return [
        "{} {:.4f} [{:.3f}, {:.3f}]".format(key, *scores.interval(key)) for key in PAPER_MEASURES
    ]


def report(kind: str, rows: list[dict]) -> None:
    verb = "found" if rows[0]["has_object"] else "with a mask"
    count = sum(row["marked"] for row in rows)
    print(f"{kind}: {count} of {len(rows)} {verb}", *measures(rows), flush=True)


def calibration_error(scores: np.ndarray, truths: np.ndarray, weights: np.ndarray) -> float:
    """The expected calibration error: the mean gap between a bin's scores and its truths."""
    bins = np.minimum(scores * BINS, BINS - 1).astype(int)
    return np.abs(np.bincount(bins, weights * (scores - truths))).sum() / weights.sum()


def report_calibration(rows: list[dict], fit: bool) -> None:
    scores, truths = (np.array([row[key] for row in rows]) for key in ("score", "has_object"))
    weights = 0.5 / np.where(truths, truths.mean(), 1 - truths.mean())  # as if half were empty
    print(f"Real photos: AUC {auc(scores[truths], scores[~truths]):.3f}, ", end="")
    print(
        f"the score's calibration error {calibration_error(scores, truths, weights):.3f}, ", end=""
    )
    confidences, real = np.array([x for row in rows for x in row["objects"]]).T
    print(f"the objects' {calibration_error(confidences, real, np.ones_like(real)):.3f}")
    if fit:
        p = scores.clip(1e-4, 1 - 1e-4)[:, None]
        # Ten times the weights leave a tenth of the default penalty.
        line = LogisticRegression().fit(np.log(p / (1 - p)), truths, 10 * weights)
        print(f"Best: {line.coef_.item():.2f} x the check's logit {line.intercept_.item():+.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="a data root with CAMO and BSDS500")
    parser.add_argument("--model", default="small")
    parser.add_argument("--checkpoint")
    parser.add_argument("--search")
    parser.add_argument("--holdout", type=float, help="use these training images, to pick a recipe")
    parser.add_argument("--only", nargs="+", default=[""], help="patterns for the kinds' names")
    args = parser.parse_args()
    predict, real = Predictor(args.model, args.checkpoint, search=args.search), []
    for kind, scenes in make_scenes(args.root, args.holdout).items():
        if scenes and any(re.match(pattern, kind) for pattern in args.only):
            rows = list(map(judge, scenes, predict.stream(scene.image for scene in scenes)))
            report(kind, rows)
            clean = [row for row, scene in zip(rows, scenes, strict=True) if not scene.bystander]
            if 0 < len(clean) < len(rows):
                report(f"{kind}, with no bystander", clean)
            real += rows * (kind in REAL)
    if len({row["has_object"] for row in real}) == 2:
        report_calibration(real, fit=bool(args.holdout))


if __name__ == "__main__":
    main()
