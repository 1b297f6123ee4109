import subprocess
import sys

import cv2
import numpy as np
import pytest

from benchmarks.reference import Reference
from cisnet_mmseg.errors import InputError
from cisnet_mmseg.metrics import CURVES, KEYS, measure, score_map

# The reference warns of the empty parts that make it return NaN.
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def smooth(rng, shape):
    field = cv2.resize(rng.random((5, 5)), shape[::-1], interpolation=cv2.INTER_CUBIC)
    return field.clip(0, 1)


def one_pixel(rng, shape):
    mask = np.zeros(shape, bool)
    mask[rng.integers(shape[0]), rng.integers(shape[1])] = True
    return mask


def corner(rng, shape):
    mask = np.zeros(shape, bool)
    mask[-rng.integers(1, 4) :, -rng.integers(1, 4) :] = True
    return mask


def symmetric(rng, shape):
    mask = rng.random(shape) < 0.02
    return mask | mask[::-1] | mask[:, ::-1] | mask[::-1, ::-1]


MASKS = {
    "empty": lambda rng, shape: np.zeros(shape, bool),
    "full": lambda rng, shape: np.ones(shape, bool),
    "one pixel": one_pixel,
    "one hole": lambda rng, shape: ~one_pixel(rng, shape),
    "last corner": corner,
    "first corner": lambda rng, shape: corner(rng, shape)[::-1, ::-1],
    "symmetric": symmetric,
    "blobs": lambda rng, shape: smooth(rng, shape) > 0.6,
    "speckle": lambda rng, shape: rng.random(shape) < rng.random(),
    "grid": lambda rng, shape: (np.indices(shape) % rng.integers(2, 9)).sum(axis=0) == 0,
}
MAPS = {
    "noise": lambda rng, mask: rng.integers(0, 256, mask.shape),
    "constant": lambda rng, mask: np.full(
        mask.shape, rng.choice([0, 255, *rng.integers(0, 256, 4)])
    ),
    "narrow": lambda rng, mask: (
        rng.integers(0, 200) + rng.integers(0, rng.integers(2, 56), mask.shape)
    ),
    "perfect": lambda rng, mask: mask * 255,
    "inverted": lambda rng, mask: ~mask * 255,
    "blurred": lambda rng, mask: cv2.GaussianBlur(mask * 255.0, (0, 0), 2),
    "smooth": lambda rng, mask: smooth(rng, mask.shape) * 255,
    "flat but for a pixel": lambda rng, mask: np.where(mask, 200, 77) * ~one_pixel(rng, mask.shape),
}
SHAPES = [(1, 37), (41, 1), (2, 2), (2, 3), (9, 12), (33, 64), (20, 300), (290, 17)]


def assert_matches_reference(pred, mask):
    figures, curves = Reference(at_half=True).step(pred, mask * np.uint8(255)).results()
    score = measure(pred, mask)
    assert np.isfinite(score.values).all()
    for key, value in zip(KEYS, score.values, strict=True):
        if not np.isnan(figures[key]):
            assert value == pytest.approx(figures[key], abs=1e-7), (key, pred.shape)
    np.testing.assert_allclose(score.curves, [curves[name] for name in CURVES], atol=1e-9)


@pytest.mark.parametrize("mask_kind", MASKS)
@pytest.mark.parametrize("map_kind", MAPS)
def test_equals_the_reference(mask_kind, map_kind):
    rng = np.random.default_rng([list(MASKS).index(mask_kind), list(MAPS).index(map_kind)])
    for shape in SHAPES * 2:
        mask = MASKS[mask_kind](rng, shape)
        assert_matches_reference(MAPS[map_kind](rng, mask).astype(np.uint8), mask)


def test_every_range_of_levels_is_stretched_as_the_reference_does():
    rng = np.random.default_rng(0)
    mask = rng.random((16, 16)) < 0.3
    for span in range(1, 256):
        pred = (np.arange(256).reshape(16, 16) % (span + 1)) + rng.integers(256 - span)
        assert_matches_reference(pred.astype(np.uint8), mask)


def test_an_adaptive_threshold_that_falls_on_a_level():
    rng = np.random.default_rng(0)
    for top in range(3, 60):  # twice the mean is exactly the middle level
        for middle in range(2, top, 7):
            pred = np.zeros(4 * (top + middle), np.uint8)
            pred[:middle], pred[middle : 2 * middle] = middle, top
            pred = rng.permutation(pred[: 2 * (top + middle)]).reshape(2, -1)
            assert_matches_reference(pred, rng.random(pred.shape) < 0.4)


def test_false_positives_beyond_the_distance_transforms_reach():
    rng = np.random.default_rng(0)
    mask = np.zeros((400, 420), bool)
    mask[150:230, 130:200] = True
    assert_matches_reference(
        rng.integers(0, 9, mask.shape).astype(np.uint8) + mask * np.uint8(240), mask
    )


def test_s_skips_the_empty_parts_where_the_reference_gives_nan():
    mask = np.zeros((8, 8), bool)
    mask[7, 7] = True
    pred = mask * np.uint8(255)
    assert np.isnan(Reference().step(pred, pred).results()[0]["S"])
    assert score_map(pred, mask)["S"] == pytest.approx(1)


def test_kinds_of_array_agree():
    rng = np.random.default_rng(0)
    pred, mask = rng.integers(0, 256, (20, 30), np.uint8), rng.random((20, 30)) < 0.3
    expected = score_map(pred, mask)
    assert score_map(pred / 255, mask.astype(int)) == expected
    assert score_map((pred / 255).tolist(), mask.tolist()) == expected
    assert score_map(np.asfortranarray(pred), mask * np.uint8(255)) == expected
    assert score_map(pred.astype(np.float32) / 255, mask.astype(float)) == expected


@pytest.mark.parametrize(
    ("pred", "mask", "message"),
    [
        (np.zeros((2, 3)), np.zeros((3, 2)), "one size"),
        (np.zeros((2, 2, 3)), np.zeros((2, 2, 3)), "height, width"),
        (np.full((2, 2), -3.0), np.zeros((2, 2)), "sigmoid"),
        (np.full((2, 2), np.nan), np.zeros((2, 2)), "probabilities"),
        (np.zeros((2, 2)), np.full((2, 2), 7), "booleans"),
    ],
)
def test_refuses_unclear_arrays(pred, mask, message):
    with pytest.raises(InputError, match=message):
        score_map(pred, mask)


def test_scoring_imports_no_torch():
    modules = "cisnet_mmseg.cli.score, cisnet_mmseg.cli.check_data"
    code = f"import sys, {modules}; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_every_published_camo_map(real_data):
    maps = sorted((real_data / "maps/AINet/CAMO").iterdir())
    assert len(maps) == 250
    for path in maps:
        mask = cv2.imread(str(real_data / "CAMO/GT" / path.name), cv2.IMREAD_GRAYSCALE) > 128
        assert_matches_reference(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE), mask)
