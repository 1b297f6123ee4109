"""The self-contained HTML report."""

import base64
from itertools import pairwise
from typing import Any

import cv2
import jinja2
import numpy as np

from ..errors import printable
from ..io.images import read_image
from ..metrics import CURVES, KEYS, LOWER_IS_BETTER
from ..scoring.run import read_map_for
from ..scoring.tally import SetScores
from .summary import DETECTION_HEADING, Summary, arrow

WORST = 6
THUMBNAIL = 240
SIZE_EDGES = (0, 0.01, 0.05, 0.15, 0.3, 1)
# Okabe and Ito's colours, which stay apart for colour-blind readers
LINES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
FALSE_POSITIVE, MISSED = (213, 94, 0), (86, 180, 233)


def html_report(summary: Summary) -> str:
    """The table, intervals, curves, scores by object size and the worst images. No scripts."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("cisnet_mmseg.reports", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    styles = {
        method: (LINES[i % len(LINES)], ("none", "6 3", "2 2")[i // len(LINES) % 3])
        for i, method in enumerate(summary.results)
    }
    return templates.get_template("report.html.j2").render(
        summary=summary,
        styles=styles,
        arrow=arrow,
        detection_heading=DETECTION_HEADING,
        charts=_charts,
        by_size=_by_size,
        worst=_worst,
        false_positive=FALSE_POSITIVE,
        missed=MISSED,
    )


def _charts(methods: dict[str, SetScores]) -> list[dict[str, Any]]:
    """Each chart's labels and its lines, in a box of 100 x 100."""
    charts = []
    for x_name, y_name in (("recall", "precision"), ("threshold", "F"), ("threshold", "E")):
        rows = {m: dict(zip(CURVES, s.curves, strict=True)) for m, s in methods.items()}
        # Threshold 0 marks every pixel, and its score would flatten the rest of the curve.
        lowest = min(float(row[y_name][1:].min()) for row in rows.values())
        floor = min(np.floor(lowest * 5 - 0.1).clip(0) / 5, 0.8)
        lines = {}
        for method, row in rows.items():
            xs = 100 * row.get(x_name, np.linspace(0, 1, 256))
            ys = 100 * (1 - row[y_name]) / (1 - floor)
            lines[method] = " ".join(f"{x:.2f},{y:.2f}" for x, y in zip(xs, ys, strict=True))
        x_ticks = np.linspace(0, 255 if x_name == "threshold" else 1, 6)
        charts.append(
            dict(
                x_name=x_name,
                y_name=y_name,
                lines=lines,
                x_ticks=[f"{x:g}" for x in x_ticks],
                y_ticks=[f"{y:.2f}" for y in np.linspace(1, floor, 5)],
            )
        )
    return charts


def _by_size(scores: SetScores, measures: list[str]) -> list[tuple[str, int, list[float]]]:
    """(label, images, mean of each measure) for each band of object size that has images."""
    shares = scores.object_shares
    bands = {"no object": shares == 0} | {
        f"{100 * low:g}-{high:.0%}": (shares > low) & (shares <= high)
        for low, high in pairwise(SIZE_EDGES)
    }
    values = scores.per_image[:, [KEYS.index(key) for key in measures]]
    return [
        (label, int(inside.sum()), values[inside].mean(axis=0).tolist())
        for label, inside in bands.items()
        if inside.any()
    ]


def _worst(scores: SetScores, key: str) -> list[dict[str, Any]]:
    values = scores.per_image[:, KEYS.index(key)]
    worst = []
    for i in np.argsort(-values if key in LOWER_IS_BETTER else values, kind="stable")[:WORST]:
        pair = scores.pairs[i]
        mask = pair.read_mask()
        scale = THUMBNAIL / max(mask.shape)
        size = tuple(max(round(side * scale), 1) for side in mask.shape[::-1])
        pictures = [_errors(read_map_for(scores.maps[i], mask)[0], mask, size)]
        if pair.image != pair.mask:
            pictures.insert(
                0, cv2.resize(read_image(pair.image), size, interpolation=cv2.INTER_AREA)
            )
        worst.append(dict(name=pair.name, value=values[i], pictures=map(_data_url, pictures)))
    return worst


def _errors(levels: np.ndarray, mask: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    """White where the object was found, and a colour for each kind of error."""
    if levels.min() < levels.max():
        levels = cv2.normalize(levels, np.empty_like(levels), 0, 255, cv2.NORM_MINMAX)
    layers = levels * mask, levels * ~mask, (255 - levels) * mask
    shares = np.dstack([cv2.resize(x, size, interpolation=cv2.INTER_AREA) for x in layers]) / 255
    return (
        (shares @ np.array([(255, 255, 255), FALSE_POSITIVE, MISSED])).clip(0, 255).astype(np.uint8)
    )


def _data_url(rgb: np.ndarray) -> str:
    jpeg = cv2.imencode(".jpg", rgb[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 85])[1]
    return "data:image/jpeg;base64," + base64.b64encode(jpeg.tobytes()).decode()
