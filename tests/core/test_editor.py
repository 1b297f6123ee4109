import numpy as np
import pytest

from cisnet_mmseg import Editor, InputError, Prediction
from cisnet_mmseg.inference.clicks import largest_error

from ..clicks import ByColour

SHAPE = 300, 400
LEFT, RIGHT = np.zeros((2, *SHAPE), bool)
LEFT[60:160, 40:140] = RIGHT[200:230, 300:340] = True


def iou(a, b):
    return (a & b).sum() / (a | b).sum()


def editor_of(mask, network=None, **more):
    rgb = np.where((LEFT | RIGHT)[..., None], np.uint8([220, 30, 30]), np.uint8([20, 90, 20]))
    return Editor(Prediction(np.float32(mask), image=rgb, **more), network or ByColour())


def test_a_click_adds_or_removes_one_object_and_leaves_its_twin():
    editor = editor_of(LEFT)
    both = editor.click(320, 210).mask
    assert iou(both & ~LEFT, RIGHT) > 0.9
    assert both[LEFT].all()
    assert iou(editor.click(90, 100, positive=False).mask, RIGHT) > 0.8


def test_a_box_replaces_what_lies_in_it():
    wrong = np.roll(LEFT, 20, axis=1)
    result = editor_of(wrong | RIGHT).box(40, 60, 100, 100)
    assert iou(result.mask, LEFT | RIGHT) > 0.95
    assert len(result.objects) == 2


def test_features_are_kept_between_clicks():
    editor = editor_of(LEFT, network := ByColour())
    editor.prepare()
    for x in (60, 80, 100):
        editor.click(x, 100)
    assert network.encoded == 1


@pytest.mark.parametrize("seed", range(5))
def test_any_steps_are_obeyed_and_undone_exactly(seed):
    rng = np.random.default_rng(seed)
    editor = editor_of(LEFT * 0.8, threshold=rng.uniform(0.2, 0.7))
    history = []
    for kind in rng.choice(["click", "click", "box", "paint", "clear"], 12):
        before, (x, y), positive = (
            editor.prediction,
            rng.uniform(0, SHAPE[::-1]),
            rng.random() < 0.6,
        )
        history.append((before, before.probability.copy()))
        if kind == "click":
            mask = editor.click(x, y, positive).mask
            assert mask[int(y), int(x)] == positive
            assert (mask >= before.mask).all() if positive else (mask <= before.mask).all()
        elif kind == "paint":
            assert editor.paint([(-9, 5), (x, y)], 4, positive).mask[int(y), int(x)] == positive
        elif kind == "box":
            editor.box(x - 1, y - 1, *rng.uniform(2, 200, 2))
        else:
            assert not editor.clear().objects
    for earlier, copy in reversed(history):
        assert np.array_equal(earlier.probability, copy)
        assert np.array_equal(editor.undo().probability, copy)
    assert not editor.can_undo
    assert editor.undo() is history[0][0]


def test_transparent_pixels_never_become_object():
    editor = editor_of(np.zeros(SHAPE), alpha=LEFT * np.uint8(255))
    assert np.array_equal(editor.paint([(100, 100)], 500).mask, LEFT)


@pytest.mark.parametrize(
    "step",
    [
        lambda x: x.click(400, 0),
        lambda x: x.click(float("nan"), 0),
        lambda x: x.box(500, 0, 10, 10),
        lambda x: x.box(10, 10, -5, 5),
        lambda x: x.paint([], 3),
        lambda x: x.paint([(1e12, 0)], 3),
        lambda x: x.paint([(1, 1)], 0),
    ],
)
def test_a_step_that_makes_no_sense_is_refused(step):
    editor = editor_of(LEFT)
    with pytest.raises(InputError):
        step(editor)
    assert not editor.can_undo


def test_the_simulated_user_clicks_at_the_centre_of_the_largest_error():
    x, y, positive = largest_error(RIGHT, LEFT)
    assert (abs(x - 90) <= 1, abs(y - 110) <= 1, positive) == (True, True, True)
    assert not largest_error(LEFT, RIGHT).positive
    assert largest_error(LEFT, LEFT) is None
