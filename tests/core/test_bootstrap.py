import numpy as np
import pytest
from scipy import stats

from cisnet_mmseg.data.pairs import Pair
from cisnet_mmseg.metrics import KEYS, MapScore, measure
from cisnet_mmseg.scoring.tally import Tally

from .files import SHAPE, blob

N = 600  # more than one batch


def tally(scores):
    result = Tally([Pair(str(i), "", "") for i in range(len(scores))], [""] * len(scores))
    for score in scores:
        result.add(score)
    return result.finish()


@pytest.fixture(scope="module")
def scores():
    rng = np.random.default_rng(0)
    noises = np.sort(rng.uniform(0.05, 1, N))  # so that the batches differ
    return [measure((blob() + rng.normal(0, n, SHAPE)).clip(0, 1), blob()) for n in noises]


@pytest.mark.parametrize("key", ["S", "maxF"])
def test_intervals_agree_with_scipy(scores, key):
    rows = np.array([s.curves[1] if key == "maxF" else s.values[:1] for s in scores])
    expected = stats.bootstrap(
        [np.arange(N)],
        lambda picks: rows[picks].mean(axis=0).max(),
        vectorized=False,
        n_resamples=2000,
        method="percentile",
        random_state=0,
    ).confidence_interval
    value, low, high = tally(scores).interval(key)
    assert value == pytest.approx(rows.mean(axis=0).max())
    assert (low, high) == pytest.approx(tuple(expected), abs=0.08 * (expected.high - expected.low))


def test_pairing_resolves_a_difference_far_inside_the_separate_intervals(scores):
    base = tally(scores)
    better = tally([MapScore(score.values + 0.001, score.reached, score.peaks) for score in scores])
    assert base.interval("S").high - base.interval("S").low > 0.01
    assert better.difference(base, "S") == pytest.approx((0.001,) * 3)
    with pytest.raises(ValueError, match="same images"):
        base.difference(tally(scores[:9]), "S")


def test_one_image_is_its_own_interval(scores):
    alone = tally(scores[:1])
    for key, value in zip(KEYS, scores[0].values, strict=True):
        assert alone.interval(key) == pytest.approx((value,) * 3)
