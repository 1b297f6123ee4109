"""The search and the tracker, around a stand-in network that sees colours and no fine detail."""

import cv2
import numpy as np
import pytest

from cisnet_mmseg import InputError, Prediction
from cisnet_mmseg.inference.boxes import MAX_ASPECT, MIN_SIDE, Box
from cisnet_mmseg.inference.network import Look
from cisnet_mmseg.inference.prediction import Verdict
from cisnet_mmseg.inference.search import MAX_ZOOMS, Search
from cisnet_mmseg.inference.tracking import Tracker

SIZE = 96
ANIMAL, STONE = (255, 255, 0), (255, 0, 0)


class Network:
    """Marks what is red, and takes it for real if it is green too."""

    looks = 0

    def __call__(self, images):
        self.looks += len(images)
        return [Look(*(x[..., :2].transpose(2, 0, 1) / np.float32(255) - 0.5) * 16) for x in images]

    def first(self, rgb):
        return self(cv2.resize(rgb, (SIZE, SIZE), interpolation=cv2.INTER_AREA)[None])[0]


def scene(*things, shape=(900, 1200)):
    rgb = np.zeros((*shape, 3), np.uint8)
    for colour, x, y, radius in things:
        cv2.circle(rgb, (int(x), int(y)), radius, colour, -1)
    return rgb


def predict(rgb, level="normal", min_confidence=0.5, threshold=0.5):
    network = Network()
    found = Search(level, min_confidence)(rgb, network.first(rgb), network)
    verdict = Verdict(found.score, [(x.box, x.confidence) for x in found.accepted])
    probability = found.probability(Box.of_image(rgb.shape), rgb.shape, threshold)
    return Prediction(probability, threshold, verdict=verdict), network.looks


def iou(mask, rgb):
    truth = rgb[..., 1] > 0
    return (mask & truth).sum() / (mask | truth).sum()


@pytest.mark.parametrize("seed", range(10))
def test_the_zoom_sharpens_a_small_object_wherever_it_is(seed):
    rng = np.random.default_rng(seed)
    rgb = scene((ANIMAL, rng.integers(1200), rng.integers(900), 25))
    rgb[:, ::9] = 0 if seed % 2 else rgb[:, ::9]  # too fine for the first look
    (fast, _), (normal, looks) = predict(rgb, "fast"), predict(rgb)
    assert iou(normal.mask, rgb) > max(0.95, iou(fast.mask, rgb))
    assert looks <= 1 + MAX_ZOOMS["normal"]


@pytest.mark.parametrize("level", MAX_ZOOMS)
def test_every_object_survives_and_no_stone_does(level):
    places = [(100 + 200 * (i % 6), 150 + 300 * (i // 6)) for i in range(18)]
    rgb = scene(*((STONE if i % 3 else ANIMAL, *xy, 30 + i) for i, xy in enumerate(places)))
    result, _ = predict(rgb, level)
    assert len(result.objects) == 6
    assert iou(result.mask, rgb) > 0.85
    assert all(0.5 < x["confidence"] <= result.score for x in result.objects)


@pytest.mark.parametrize("threshold", [0.5, 0.01])
@pytest.mark.parametrize("things", [[], [(STONE, 300, 300, 99)], [((255, 120, 0), 300, 300, 99)]])
def test_an_empty_scene_has_no_mask_at_any_threshold(things, threshold):
    result, looks = predict(scene(*things), threshold=threshold)
    assert (result.objects, result.mask.any()) == ([], False)
    assert result.score < 0.5
    assert looks == 1 + (result.score > 0.1)


def test_a_rejected_candidate_fades_beside_an_object_and_else_shows_the_score():
    doubtful = (255, 110, 0), 300, 300, 99
    alone, _ = predict(scene(doubtful))
    beside, _ = predict(scene(doubtful, (ANIMAL, 900, 600, 99)))
    assert alone.probability.max() == pytest.approx(alone.score, abs=0.01)
    assert 0 < beside.probability[300, 300] < alone.score / 3


def test_one_setting_trades_misses_for_false_alarms():
    rgb = scene(((255, 120, 0), 300, 300, 99), ((255, 150, 0), 900, 600, 99))
    counts = [len(predict(rgb, min_confidence=p)[0].objects) for p in (0.1, 0.5, 0.95)]
    assert counts == [2, 1, 0]


def test_tiles_find_what_is_too_small_for_the_first_look():
    rgb = scene((ANIMAL, 700, 450, 4), (ANIMAL, 200, 200, 150))
    assert [len(predict(rgb, level)[0].objects) for level in ("normal", "thorough")] == [1, 2]
    assert iou(predict(rgb, "thorough")[0].mask, rgb) > 0.97


@pytest.mark.parametrize(("green", "count"), [(145, 0), (200, 1)])
def test_what_only_the_tiles_see_needs_more_evidence(green, count):
    rgb = scene(((255, green, 0), 700, 450, 40))
    assert predict(rgb)[0].score > 0.6
    network = Network()
    blind = network.first(np.zeros_like(rgb))
    assert len(Search("thorough", 0.5)(rgb, blind, network).accepted) == count


@pytest.mark.parametrize("seed", range(5))
def test_the_tiles_take_nothing_from_a_doubtful_object(seed):
    x, y, radius = np.random.default_rng(seed).integers((100, 100, 30), (1100, 800, 200)).tolist()
    rgb = scene(((255, 145, 0), x, y, radius))
    (normal, _), (thorough, _) = predict(rgb), predict(rgb, "thorough")
    assert 0.5 < normal.score == thorough.score < 0.8
    assert np.array_equal(normal.mask, thorough.mask)


@pytest.mark.parametrize("shape", [(1, 1), (1, 500), (700, 3), (47, 49)])
def test_any_shape_of_image(shape):
    result, _ = predict(np.full((*shape, 3), 255, np.uint8), "thorough")
    assert result.mask.shape == shape
    assert result.mask.all()


def test_a_window_holds_its_box_and_lies_in_the_image():
    rng, image = np.random.default_rng(0), Box(0, 0, 900, 700)
    for _ in range(500):
        box = Box.of_rect([*rng.integers(0, 690, 2), *rng.integers(1, 400, 2)]) & image
        window = box.window(rng.random(), image)
        assert (box.share_in(window), window.share_in(image)) == (1, 1)
        short, long = sorted((window.width, window.height))
        assert short >= MIN_SIDE
        assert long <= MAX_ASPECT * short + 1


@pytest.mark.parametrize("settings", [dict(level="slow"), dict(min_confidence=50)])
def test_a_wrong_setting_is_refused(settings):
    with pytest.raises(InputError, match=r"use one of|from 0 to 1"):
        Search(**settings)


def track(frames, level="normal", fps=25):
    network = Network()
    tracker = Tracker(Search(level, 0.5), network, network.first)
    return [tracker(rgb, i / fps) for i, rgb in enumerate(frames)], network.looks


@pytest.mark.parametrize("level", ["fast", "normal"])
@pytest.mark.parametrize("enters", [3, 11, 12, 13])
def test_objects_keep_their_ids_and_a_late_one_is_found_in_half_a_second(level, enters):
    frames = [
        scene(
            (ANIMAL, 60 + 4 * i, 70, 35),
            *[(ANIMAL, 400 - 2 * i, 250, 14)] * (i >= enters),
            shape=(320, 480),
        )
        for i in range(40)
    ]
    results, looks = track(frames, level)
    ids = [sorted(ids) for _, ids in results]
    assert ids[:enters] == [[1]] * enters
    assert ids[enters + 12 :] == [[1, 2]] * (28 - enters)
    assert looks < 30
    for (found, _), rgb in list(zip(results, frames, strict=True))[enters + 12 :]:
        assert iou(found.probability(Box.of_image(rgb.shape), rgb.shape, 0.5) > 0.5, rgb) > 0.8


def test_a_cut_is_searched_at_once_and_its_objects_are_new():
    before, after = scene((ANIMAL, 300, 300, 200)), scene((ANIMAL, 450, 500, 120))
    after[..., 2] = 255
    after[:, 800:] = (0, 200, 0)
    results, _ = track([before] * 2 + [after] * 2)
    assert [ids for _, ids in results] == [[1], [1], [2], [2]]


def test_an_object_that_leaves_is_let_go():
    frames = [scene((ANIMAL, 400 + 8 * i, 160, 30), shape=(320, 480)) for i in range(25)]
    assert [ids for _, ids in track(frames)[0]][-5:] == [[]] * 5
