import json
from pathlib import Path

import numpy as np
import pytest
import torch
from mmengine.config import Config
from mmseg.registry import DATASETS, MODELS, TRANSFORMS

from cisnet_mmseg.errors import InputError
from cisnet_mmseg.io.orientation import orient
from cisnet_mmseg.zoo.shipped import CONFIGS

from ..core.files import SHAPE, blob, pairs, photo, save


def dataset(base, loader="train_dataloader", **settings):
    cfg = Config.fromfile(CONFIGS / f"_base_/datasets/{base}.py")[loader].dataset
    return DATASETS.build(cfg | dict(images="images", masks="masks") | settings)


def arrays(item):
    return item["inputs"].numpy(), item["data_samples"].gt_sem_seg.data[0].numpy()


@pytest.mark.parametrize("mask_scale", [1, 3])
def test_image_and_mask_stay_aligned_through_exif_and_resizing(mask_scale):
    red = np.dstack([blob() * np.uint8(255), np.zeros((*SHAPE, 2), np.uint8)])
    save("images/a.png", red, orientation=6)
    mask = blob().repeat(mask_scale, 0).repeat(mask_scale, 1)
    save("masks/a.png", mask)
    bgr, label = arrays(dataset("cod")[0])
    assert not bgr[:2].any()
    assert set(np.unique(label)) == {0, 1}
    for found, true in zip(np.nonzero(bgr[2] > 127), np.nonzero(label), strict=True):
        assert found.mean() == pytest.approx(true.mean(), abs=0.3)

    item = dataset("cod", "test_dataloader")[0]
    assert np.array_equal(arrays(item)[1], orient(mask, 6))
    assert item["data_samples"].ori_shape == mask.shape[::-1]


def test_augmentation_moves_both_alike_and_ignores_the_borders_it_adds():
    mask = blob().repeat(4, 0).repeat(4, 1)
    save("images/a.png", np.dstack([np.where(mask, 230, 110).astype(np.uint8)] * 3))
    save("masks/a.png", mask)
    np.random.seed(0)
    data, rotated, means = dataset("cod_augmented"), 0, set()
    for _ in range(30):
        image, label = arrays(data[0])
        inside, outside = np.median(image[0][label == 1]), np.median(image[0][label == 0])
        means.add(outside)
        assert ((image[0] > (inside + outside) / 2) == label)[label != 255].mean() > 0.99
        assert (image[0][label != 255] < outside / 2).mean() < 0.01
        rotated += (label == 255).any()
    assert 0 < rotated < 15
    assert len(means) > 10


def test_an_image_with_no_object_is_valid():
    pairs("images", "masks", ["a", "b"])
    save("masks/a.png", np.zeros(SHAPE, bool))
    save("nothing/c.jpg", photo())
    data = dataset("cod", empty="nothing")
    assert [arrays(data[i])[1].any() for i in range(3)] == [False, True, False]


def test_training_and_validation_share_no_image():
    pairs("images", "masks", map(str, range(30)))
    train, val = (dataset("cod", split=split, holdout=0.3) for split in ("train", "val"))
    names = [data.get_data_info(i)["pair"].name for data in (train, val) for i in range(len(data))]
    assert sorted(names) == sorted(map(str, range(30)))
    assert 0 < len(val) < len(train)


def test_a_missing_mask_fails_when_the_set_is_built():
    pairs("images", "masks", ["a"])
    save("images/17.jpg", photo())
    with pytest.raises(InputError, match=r"17\.jpg"):
        dataset("cod")
    assert len(dataset("cod", exclude=17)) == 1


def test_the_mask_loader_passes_a_sample_without_a_mask():
    assert TRANSFORMS.build(dict(type="LoadObjectMask"))(dict(img_path="a")) == dict(img_path="a")


def test_polygons_and_ignored_pixels_reach_the_loss():
    save("images/a.jpg", photo())
    shapes = [("fish", 0, 27), ("__ignore__", 28, 41), ("crab", 42, 55)]
    outlines = [
        dict(label=label, points=[[a, 0], [b, 0], [b, 39], [a, 39]]) for label, a, b in shapes
    ]
    Path("images/a.json").write_text(json.dumps(dict(shapes=outlines)))
    label = arrays(dataset("cod", masks="images", classes="fish")[0])[1]
    assert (label == np.repeat([1, 1, 255, 0], 176)).all()

    logits = torch.zeros(1, 1, *label.shape, requires_grad=True)
    MODELS.build(dict(type="StructureLoss"))(logits, torch.from_numpy(label)[None]).backward()
    assert ((logits.grad[0, 0] == 0).numpy() == (label == 255)).all()


def test_nothing_to_learn_is_refused():
    save("images/a.jpg", photo())
    save("masks/a.png", np.zeros(SHAPE, bool))
    with pytest.raises(InputError, match="No label has an object"):
        dataset("cod")


def test_frames_of_one_name_get_views_of_their_own():
    for clip in ("clip1", "clip2"):
        pairs(f"images/{clip}", f"masks/{clip}", ["0001"])
    steps = Config.fromfile(CONFIGS / "_base_/datasets/camo_views.py").train_pipeline
    steps[2].update(size=32, views=[dict(rotate=90)])
    first, second = (
        arrays(item)[0] for item in map(dataset("cod", pipeline=steps).__getitem__, (0, 1))
    )
    assert (first != second).mean() > 0.5
