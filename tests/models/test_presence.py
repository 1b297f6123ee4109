"""The check, and the views that it learns from."""

from pathlib import Path

import numpy as np
import pytest
import torch
from mmseg.registry import MODELS
from PIL import Image

from cisnet_mmseg.data.scenes import SOMEWHERE, bsds500, holds_object
from cisnet_mmseg.datasets import CODDataset, SearchViews
from cisnet_mmseg.zoo.configs import read_config

from .parts import samples


def test_the_check_learns_yes_from_objects_and_no_from_what_else_is_marked():
    head = MODELS.build(dict(type="PresenceHead", in_channels=4))
    label, marked = torch.zeros(3, 1, 32, 32).long(), torch.full((3, 1, 32, 32), -9.0)
    label[0, :, :8, :8], label[2], marked[..., 20:, 20:] = 1, SOMEWHERE, 9
    logits = torch.zeros(3, 1, 8, 8, requires_grad=True)
    head.loss(logits, marked, label)["loss_presence"].backward()
    with_object, empty, unplaced = -logits.grad[:, 0]
    assert (with_object[:2, :2] > 0).all()
    assert (with_object[5:, 5:] < 0).all()
    assert (empty[5:, 5:] < 0).all()
    assert empty.max() <= 0
    assert unplaced[5:, 5:].sum() == unplaced.sum() > 0


def test_an_empty_image_trains_the_check_and_not_the_mask(tiny_vit):
    cfg = read_config("small").model
    cfg.update(backbone=tiny_vit | dict(class_token=True), neck=dict(in_channels=64))
    cfg.presence_head.in_channels = 32
    model = MODELS.build(cfg)
    terms = model.loss(torch.randn(2, 3, 56, 56), samples(torch.zeros(2, 56, 56).long()))
    sum(x for key, x in terms.items() if "loss" in key).backward()
    assert not model.decode_head.conv_seg.weight.grad.any()
    assert model.presence_head.classify.weight.grad.any()


@pytest.fixture
def pairs():
    for i in range(4):
        mask = np.zeros((90, 140), np.uint8)
        mask[10 * i : 10 * i + 30, 20 * i : 20 * i + 40] = 255
        for folder in ("images", "masks"):
            Path("data/Set/train", folder).mkdir(parents=True, exist_ok=True)
            Image.fromarray(mask).save(f"data/Set/train/{folder}/{i}.png")
    return CODDataset(["Set"]).pairs


@pytest.mark.parametrize("of", ["object", "background", "distractor", "collage"])
def test_a_view_shows_its_subject_and_is_the_same_each_time(of, pairs):
    settings = [dict(of=of, flip=True, rotate=30)]
    for pair in pairs:
        image, mask = SearchViews(112, settings).view(pair, 0, pairs)
        assert np.array_equal(image, SearchViews(112, settings).view(pair, 0, pairs)[0])
        assert mask.any() == (of in ("object", "collage"))
        if of == "collage":
            assert mask.mean() < 0.3
            assert image[mask == 1].mean() > image[mask == 0].mean() + 50
        else:
            assert ((image[..., 0] > 127) != mask).mean() < 0.03


def test_each_image_keeps_to_its_own_few_views(pairs):
    views = [dict(), dict(of="object"), dict(of="background"), dict(of="distractor")]
    transform, kinds = SearchViews(56, views, each=2), set()
    np.random.seed(0)
    for pair in (pairs[0]._replace(name=str(n)) for n in range(12)):
        drawn = [transform(dict(pair=pair, pairs=pairs)) for _ in range(16)]
        assert len({x["img"].tobytes() for x in drawn}) <= 2
        kinds.add(frozenset(bool(x["gt_seg_map"].any()) for x in drawn))
    assert kinds == {frozenset([True]), frozenset([False]), frozenset([True, False])}


def test_training_never_reads_the_scenes_that_are_kept_for_tests(pairs):
    assert len(CODDataset(["Set"], scenes=2)) == 4
    Path("data/BSDS500/images").mkdir(parents=True)
    for name in ("10081", "118035", "124084", "161062", "101084", *map(str, range(20))):
        Image.new("RGB", (8, 8)).save(f"data/BSDS500/images/{name}.jpg")
    train, test = (bsds500(Path("data"), split) for split in ("train", "test"))
    assert (len(train + test), sum(map(holds_object, train + test))) == (24, 20)
    used = [pair.image for pair in CODDataset(["Set"], scenes=2).pairs[4:]]
    assert set(used) == {pair.image for pair in train}
    assert len(used) == sum(1 if holds_object(pair) else 2 for pair in train)
