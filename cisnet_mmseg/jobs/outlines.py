"""A mask's objects as polygons, one each."""

import cv2
import numpy as np

#: Up to this many pixels, an object's box is traced along its pixels' edges exactly.
EXACT = 4_000_000
#: How far an outline may stray, as a share of the object's area over its perimeter.
TOLERANCE = 0.02


def outline(mask: np.ndarray, rect: list[int], along_edges: bool = True) -> np.ndarray:
    """Traces the connected part whose box is ``rect``, as (n, 2) points x, y.

    A hole is joined to the outside by a cut of no width, so that one polygon holds it. The outline
    runs along the pixels' edges, as COCO and YOLO draw it, or else through them, as LabelMe does.
    """
    x, y, width, height = rect
    inside: np.ndarray = mask[y : y + height, x : x + width].view(np.uint8)
    doubled = along_edges and inside.size <= EXACT
    if doubled:
        inside = cv2.resize(inside, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
    contours, tree = cv2.findContours(inside, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    parents = tree[0, :, 3]
    # Other parts may reach into the box, but only this one touches all of its sides.
    reach = [sum(cv2.boundingRect(x)[2:]) for x in contours]
    outer = int(np.argmax(reach * (parents < 0)))
    rings = [contours[i] for i in (outer, *np.flatnonzero(parents == outer).tolist())]
    rings = [(ring + 1) // 2 if doubled else ring for ring in rings]
    area = 2 * cv2.contourArea(rings[0]) - sum(map(cv2.contourArea, rings))
    slack = TOLERANCE * max(area, 0) / max(sum(cv2.arcLength(ring, True) for ring in rings), 1)
    points, *holes = (cv2.approxPolyDP(ring, slack, True)[:, 0] for ring in rings)
    for hole in holes:
        nearest = np.abs(points - hole[0]).sum(axis=1).argmin()
        points = np.concatenate([points[: nearest + 1], hole, hole[:1], points[nearest:]])
    points = np.resize(points, (max(len(points), 3), 2)) + np.array([x, y])
    return points + 0.5 if along_edges and not doubled else points
