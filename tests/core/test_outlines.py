"""The polygons that we write, read back as each format draws them."""

import cv2
import numpy as np
import pytest

from cisnet_mmseg import Prediction
from cisnet_mmseg.data.labels.outlines import Outlines, Shape
from cisnet_mmseg.data.root import DataRoot
from cisnet_mmseg.jobs import outlines


def round_trip(mask, kind):
    boxes = [x["box"] for x in Prediction(mask.astype(np.float32)).objects]
    polygons = (outlines.outline(mask, box, along_edges=kind == "coco") for box in boxes)
    shapes = tuple(Shape(kind, x.astype(float).tobytes()) for x in polygons)
    drawn = Outlines(mask.shape, shapes).read("") == 1
    return (drawn & mask).sum() / (drawn | mask).sum()


@pytest.mark.parametrize("kind", ["coco", "polygon"])
@pytest.mark.parametrize("blur", [1, 2, 5, 12, 30])
def test_blobs_with_holes_and_islands(kind, blur):
    for seed in range(4):
        noise = cv2.GaussianBlur(np.random.default_rng(seed).random((200, 260)), (0, 0), blur)
        assert round_trip(noise > np.quantile(noise, 0.2 + 0.2 * seed), kind) >= 0.98


@pytest.mark.parametrize("kind", ["coco", "polygon"])
def test_a_pixel_a_line_and_a_full_image(kind):
    for place in (np.s_[3, 4], np.s_[0], np.s_[:, -1], np.s_[:]):
        mask = np.zeros((9, 12), bool)
        mask[place] = True
        assert round_trip(mask, kind) == 1


def test_a_huge_object_is_traced_without_doubling(monkeypatch):
    monkeypatch.setattr(outlines, "EXACT", 100)
    ring = cv2.circle(np.zeros((900, 900), np.uint8), (450, 450), 300, 1, 200)
    assert round_trip(ring > 0, "coco") >= 0.98


@pytest.mark.parametrize("kind", ["coco", "polygon"])
def test_real_masks(kind, real_data):
    pairs = DataRoot(real_data).load("CAMO", "train", []).pairing.checked()[::10]
    assert min(round_trip(pair.read_mask(), kind) for pair in pairs) >= 0.98
