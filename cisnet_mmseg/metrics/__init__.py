"""The COD measures as plain functions on arrays."""

from .names import CURVES, KEYS, LOWER_IS_BETTER, MEASURES, PAPER_MEASURES, check_measures
from .score import MapScore, measure, score_map

__all__ = [
    "CURVES",
    "KEYS",
    "LOWER_IS_BETTER",
    "MEASURES",
    "PAPER_MEASURES",
    "MapScore",
    "check_measures",
    "measure",
    "score_map",
]
