"""A paper's figures: the curves, and the grid of images with a column for each method."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ..errors import InputError, printable
from ..io.images import read_image
from ..io.outputs import OutputFolder
from ..metrics import CURVES, KEYS
from ..scoring.job import ScoringJob
from ..scoring.means import OVERALL
from ..scoring.run import read_map_for
from .html import LINES
from .summary import Summary

FILES = [f"{name}.{suffix}" for name in ("curves", "grid") for suffix in ("pdf", "png")]
#: The width of a page's text in inches, and the dots an inch.
WIDTH, DPI = 7.0, 300
GRID_ROWS, MAX_GRID_ROWS, MAX_CURVE_ROWS = 6, 30, 8
_STYLE: Any = {
    "font.family": "STIXGeneral",
    "font.size": 8,
    "mathtext.fontset": "stix",
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "text.parse_math": False,  # a name with $ in it stays text
    "text.usetex": False,
    "axes.linewidth": 0.5,
}
_AXES = (("recall", "precision"), ("threshold", "F"), ("threshold", "E"))
_TITLES = dict(recall="Recall", precision="Precision", threshold="Threshold")
_TITLES |= dict(F="F-measure", E="E-measure")

Image = tuple[str, int]  #: a set, and a pair's place in it


def find_images(jobs: Sequence[ScoringJob], names: Sequence[str]) -> list[Image]:
    """Looks for each ``NAME`` or ``SET/NAME``, with or without its suffix."""
    if len(names) > MAX_GRID_ROWS:
        raise InputError(f"A grid holds up to {MAX_GRID_ROWS} images. Name fewer.")
    places: dict[str, dict[str, Image]] = {}
    for job in jobs if names else ():
        for index, pair in enumerate(job.pairs):
            for name in (pair.name, f"{job.set}/{pair.name}"):
                for key in (name, name + Path(pair.image).suffix, f"{name}.png"):
                    places.setdefault(key, {}).setdefault(pair.image + pair.name, (job.set, index))
    for name in names:
        if len(found := places.get(name, {})) != 1:
            cause = "is in several sets. Write SET/NAME" if found else "is not scored. Check --grid"
            raise InputError(f"The image {name!r} {cause}.")
    return [image for name in names for image in places[name].values()]


def write_figures(summary: Summary, folder: OutputFolder, images: Sequence[Image] = ()) -> None:
    """Writes ``FILES``. With no ``images``, the grid has those on which the methods differ most."""
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(_STYLE):
        figures = dict(curves=Figure(layout="constrained"), grid=Figure())
        _draw_curves(figures["curves"], summary)
        _draw_grid(figures["grid"], summary, images or _most_telling(summary))
        for file in FILES:
            name, suffix = file.split(".")
            undated = dict(CreationDate=None) if suffix == "pdf" else None
            figures[name].savefig(out := io.BytesIO(), format=suffix, dpi=DPI, metadata=undated)
            folder.write(folder.root / file, out.getvalue())


def _draw_curves(figure: Any, summary: Summary) -> None:
    sets = [OVERALL] if OVERALL in summary.sets else summary.sets[:MAX_CURVE_ROWS]
    figure.set_size_inches(WIDTH, 2.0 * len(sets) + 0.2 * (len(summary.results) + 4) // 4 + 0.2)
    lines = {}
    for name, row in zip(sets, figure.subplots(len(sets), 3, squeeze=False), strict=True):
        for axes, (x, y) in zip(row, _AXES, strict=True):
            lows = []
            for method, scores in summary.on(name).items():
                # Threshold 0 marks every pixel, and its score would flatten the rest of the curve.
                curves = dict(zip(CURVES, scores.curves[:, 1:], strict=True))
                dashes, colour = divmod(list(summary.results).index(method), len(LINES))
                style = dict(color=LINES[colour], ls=("-", "--", ":")[dashes % 3], lw=1)
                (lines[method],) = axes.plot(curves.get(x, range(1, 256)), curves[y], **style)
                lows.append(np.percentile(curves[y], 3))
            axes.set(xlabel=_TITLES[x], ylabel=_TITLES[y], title=printable(name))
            axes.set_ylim(bottom=max(min(lows) - 0.02, 0))
            axes.grid(lw=0.3, color="0.85")
    names = list(map(printable, lines))
    figure.legend(lines.values(), names, loc="outside lower center", ncols=4, frameon=False)


def _most_telling(summary: Summary) -> list[Image]:
    """Those with the widest spread in the first measure; for one method, from best to worst."""
    column, spreads = KEYS.index(summary.measures[0]), {}
    for name in (name for name in summary.sets if name != OVERALL):
        methods = list(summary.on(name).values())
        values = np.array([scores.per_image[:, column] for scores in methods])
        keys = values.std(axis=0) if len(summary.results) > 1 else values[0]
        for index, pair in enumerate(methods[0].pairs):
            spreads[pair.image + pair.name] = -keys[index], (name, index)
    ranked = [image for _, image in sorted(spreads.values())]
    if len(summary.results) > 1:
        return ranked[:GRID_ROWS]
    return [ranked[i] for i in np.unique(np.linspace(0, len(ranked) - 1, GRID_ROWS).astype(int))]


def _pictures(summary: Summary, name: str, index: int) -> Iterator[np.ndarray | None]:
    """The photo, the truth and each method's map, as its first seed saved it."""
    methods = summary.on(name)
    pair = next(iter(methods.values())).pairs[index]
    mask = pair.read_mask()
    yield read_image(pair.image) if pair.image and pair.image != pair.mask else None
    yield mask * np.uint8(255)
    for method in summary.results:
        yield read_map_for(methods[method].maps[index], mask)[0] if method in methods else None


def _draw_grid(figure: Any, summary: Summary, images: Sequence[Image]) -> None:
    titles = ["Image", "Ground truth", *map(printable, summary.results)]
    side, gap, caption = min(WIDTH / len(titles), 1.6), 0.03, 0.2
    pixels = round((side - gap) * DPI)

    def shrunk(x: np.ndarray) -> np.ndarray:
        height = max(round(pixels * min(len(x) / x.shape[1], 1.5)), 1)
        return cv2.resize(x, (pixels, height), interpolation=cv2.INTER_AREA)

    rows = [[x if x is None else shrunk(x) for x in _pictures(summary, *at)] for at in images]
    if all(row[0] is None for row in rows):  # only the labels were kept
        titles, rows = titles[1:], [row[1:] for row in rows]
    heights = [next(len(x) for x in row if x is not None) / DPI for row in rows]
    figure.set_size_inches(side * len(titles), sum(heights) + gap * len(rows) + caption)
    width, top = size = figure.get_size_inches()
    for row, height in zip(rows, heights, strict=True):
        top -= height + gap
        for column, picture in enumerate(row):
            axes = figure.add_axes(
                [column * side + gap / 2, top, side - gap, height] / np.tile(size, 2)
            )
            axes.set_axis_off()
            if picture is not None:
                axes.imshow(picture, "gray", vmin=0, vmax=255, aspect="auto", interpolation="none")
    points = min(8, 150 * side / max(map(len, titles)))
    for column, title in enumerate(titles):
        place = (column + 0.5) * side / width, caption / 2 / size[1]
        figure.text(*place, title, ha="center", va="center", size=points)
