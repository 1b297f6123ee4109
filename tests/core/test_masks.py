"""Mask images: one rule for a folder, and a refusal for what is ambiguous."""

from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from cisnet_mmseg.data.options import DataOptions
from cisnet_mmseg.data.root import DataRoot
from cisnet_mmseg.errors import InputError
from cisnet_mmseg.io.masks import SAMPLE, choose_rule, read_mask

from .files import SHAPE, blob, photo, save, write_png

M = blob()
LEFT = np.indices(SHAPE)[1] < 20
EDGE = cv2.dilate(M.view(np.uint8), np.ones((3, 3))).view(bool) & ~M
IDS = M * np.cumsum(M[::2, ::2]).reshape(20, 28).repeat(2, 0).repeat(2, 1)  # 112 of 2 x 2
BLACK, WHITE, RED, GREEN, BLUE = (0, 0, 0), (255,) * 3, (255, 0, 0), (0, 255, 0), (0, 0, 255)


def paint(inside, outside, dtype=np.uint8):
    return np.where(M[..., None], inside, outside).squeeze().astype(dtype)


def halves(left, right):
    return np.where(LEFT[..., None], left, right)


def palette(indices, *colours):
    image = Image.fromarray(indices.astype(np.uint8))
    image.putpalette([c for colour in colours for c in colour])
    return image


def noisy():
    noise = np.random.default_rng(0).integers(0, 9, SHAPE)
    return np.where(M, 255 - noise, noise).astype(np.uint8)


ENCODINGS = {
    "0-255.png": lambda p: save(p, M),
    "0-255.bmp": lambda p: save(p, M),
    "0-255.gif": lambda p: save(p, M),
    "0-255.webp": lambda p: save(p, M),
    "1-bit.png": lambda p: save(p, Image.fromarray(M)),
    "rgb.png": lambda p: save(p, paint(WHITE, BLACK)),
    "opaque rgba.png": lambda p: save(p, paint((*WHITE, 255), (*BLACK, 255))),
    "anti-aliased.png": lambda p: save(p, cv2.GaussianBlur(paint(255, 0), (3, 3), 0.5)),
    "noise.png": lambda p: save(p, noisy()),
    "noise.jpg": lambda p: save(p, np.dstack([noisy()] * 3), quality=90),
    "fringe.tif": lambda p: save(p, paint(255, 0) + EDGE * np.uint8(112)),
    "dark backdrop.tif": lambda p: save(p, paint(255, halves(11, 0))),
    "noisy backdrop.tif": lambda p: save(
        p, np.where(EDGE, noisy() * 12, paint(255, halves(11, 0)))
    ),
    "0-1.png": lambda p: save(p, paint(1, 0)),
    "0-1 rgb.png": lambda p: save(p, paint((1, 1, 1), BLACK)),
    "classes.png": lambda p: save(p, paint(halves(3, 11), 0)),
    "palette.png": lambda p: save(p, palette(M * (1 + LEFT), BLACK, (128, 0, 0), (0, 128, 0))),
    "mmseg palette.png": lambda p: save(p, palette(M, (120, 120, 120), (6, 230, 230))),
    "optimised palette.png": lambda p: save(p, palette(~M, WHITE, BLACK)),
    "clear palette.png": lambda p: save(p, palette(M, BLACK, RED), transparency=0),
    "things and stuff.png": lambda p: save(p, paint(halves(RED, WHITE), BLACK)),
    "red.png": lambda p: save(p, paint(RED, BLACK)),
    "red.jpg": lambda p: save(p, paint(RED, BLACK), quality=95, subsampling=0),
    "dark red.png": lambda p: save(p, paint((128, 0, 0), BLACK)),
    "green.png": lambda p: save(p, paint(GREEN, BLACK)),
    "0-38.png": lambda p: save(p, paint(38, 0)),
    "0-128.png": lambda p: save(p, paint(128, 0)),
    "dark red.jpg": lambda p: save(p, paint((128, 0, 0), BLACK), quality=90),
    "soft dark red.png": lambda p: save(
        p, cv2.GaussianBlur(paint((128, 0, 0), BLACK), (3, 3), 0.5)
    ),
    "red on off-black.png": lambda p: save(p, paint(RED, (9, 9, 9))),
    "optimised red.png": lambda p: save(p, palette(~M, RED, BLACK)),
    "half-clear brush.png": lambda p: save(p, paint((*RED, 128), (*BLACK, 0))),
    "ids.png": lambda p: save(p, IDS.astype(np.uint8)),
    "palette ids.png": lambda p: save(
        p, palette(IDS, BLACK, *photo()[0, :, :] | 64, *photo()[9] | 64)
    ),
    "colour ids.png": lambda p: save(p, np.dstack([IDS, 0 * M, 0 * M]).astype(np.uint8)),
    "ids through 255.png": lambda p: save(p, (IDS + 200 * M).astype(np.uint16)),
    "id 1001.png": lambda p: save(p, paint(1001, 0, np.uint16)),
    "id 26000001.tif": lambda p: save(p, paint(26_000_001, 0, np.int32)),
    "16-bit.png": lambda p: save(p, paint(65535, 0, np.uint16)),
    "16-bit 0-1.png": lambda p: save(p, paint(1, 0, np.uint16)),
    "16-bit 0-255.tif": lambda p: save(p, paint(255, 0, np.uint16)),
    "16-bit rgb.png": lambda p: cv2.imwrite(str(p), paint((65535,) * 3, BLACK, np.uint16)),
    "16-bit rgb 0-1.png": lambda p: cv2.imwrite(str(p), paint((1, 1, 1), BLACK, np.uint16)),
    "float.tif": lambda p: save(p, paint(1, 0, np.float32)),
    "black on clear.png": lambda p: save(p, paint((*BLACK, 255), (*BLACK, 0))),
    "white on clear.png": lambda p: save(p, paint((255, 255), (255, 0))),
    "cut-out.png": lambda p: save(p, np.dstack([photo(), paint(255, 0)])),
    "clear margin.png": lambda p: save(
        p, np.dstack([paint(WHITE, BLACK), np.pad(np.full((36, 52), 255, np.uint8), 2)])
    ),
}


@pytest.mark.parametrize("name", ENCODINGS)
def test_every_encoding_gives_the_same_mask(name):
    ENCODINGS[name](Path(name))
    np.testing.assert_array_equal(read_mask(name), M)


VOID = (224, 224, 192)
BORDER = cv2.dilate(M.view(np.uint8), np.ones((7, 7))).view(bool) & ~M
VOC = [BLACK, *[(128, 0, 0)] * 254, VOID]


def bordered(value, dtype=np.uint8, ignore=255):
    return np.where(BORDER, ignore, M * value).astype(dtype)


WITH_IGNORE = {
    "class 1": bordered(1),
    "class 15": bordered(15),
    "ids": np.where(BORDER, 255, IDS).astype(np.uint8),
    "16 bits": bordered(2, np.uint16),
    "16 bits with 65535": bordered(1, np.uint16, 65535),
    "palette": palette(bordered(15), *VOC),
    "palette class 100": palette(bordered(100), *VOC),
    "grey palette": Image.fromarray(bordered(2)).convert("P"),
    "colours": palette(bordered(15), *VOC).convert("RGB"),
}


@pytest.mark.parametrize("name", WITH_IGNORE)
def test_255_beside_classes_is_ignored(name):
    np.testing.assert_array_equal(read_mask(save("a.png", WITH_IGNORE[name])), bordered(1))


@pytest.mark.parametrize(
    ("pixels", "suffix", "value"),
    [
        (np.zeros(SHAPE, np.uint8), "png", 0),
        (np.random.default_rng(0).integers(0, 9, SHAPE, np.uint8), "jpg", 0),
        (np.zeros((*SHAPE, 4), np.uint8), "png", 0),
        (palette(np.zeros(SHAPE), (120, 120, 120), RED), "png", 0),
        (np.full(SHAPE, 255, np.uint8), "png", 1),
        (np.ones(SHAPE, np.uint8), "png", 1),
    ],
)
def test_empty_and_full_masks(pixels, suffix, value):
    assert (read_mask(save(f"mask.{suffix}", pixels)) == value).all()


#: The pixels, what the refusal says of them, and the options that settle it
AMBIGUOUS = {
    "1-2.png": (paint(2, 1), "values 1, 2", dict(object_values=[2])),
    "trimap.png": (paint(1, 2) + BORDER, "values 1, 2, 3", dict(object_values=[1])),
    "red on white.png": (paint(RED, WHITE), "#ff0000, #ffffff", dict(object_values=["red"])),
    "red on white.jpg": (paint(RED, WHITE), "colour", dict(background_values=["white"])),
    "blue on green.png": (paint(BLUE, GREEN), "#0000ff", dict(object_values=[BLUE])),
    "black on blue.png": (
        paint(halves(BLACK, RED), halves(BLUE, GREEN)),
        "not black",
        dict(object_values=["black", "#f00"]),
    ),
    "viridis.png": (
        paint((253, 231, 37), (68, 1, 84)),
        "#440154",
        dict(background_values=["68,1,84"]),
    ),
    "black second.png": (palette(M, RED, BLACK), "not black", dict(object_values=["black"])),
    "third grey.png": (paint(halves(85, 255), 0), "0, 85, 255", dict(object_values=["85-255"])),
    "minus one.tif": (paint(1, halves(-1, 0), np.int32), "-1, 0, 1", dict(object_values=[1])),
}


def read_folder(masks, suffix=".png", **options):
    files = [str(save(f"masks/{i}{suffix}", mask, subsampling=0)) for i, mask in enumerate(masks)]
    rule = choose_rule(files, DataOptions(**options).labels.values)
    return np.array([rule.read(file) for file in files])


@pytest.mark.parametrize("name", AMBIGUOUS)
def test_the_ambiguous_is_refused_with_its_values_and_settled_by_naming_them(name):
    pixels, said, options = AMBIGUOUS[name]
    with pytest.raises(InputError, match=f"0{Path(name).suffix}.*{said}.*--object-values"):
        read_folder([pixels], Path(name).suffix)
    np.testing.assert_array_equal(read_folder([pixels], Path(name).suffix, **options)[0], M)


NO_MASKS = {
    "photo.png": photo(),
    "photo.jpg": photo(),
    "grey photo.png": photo()[..., 0],
    "night photo.png": np.where(M, photo()[..., 0] // 2 + 40, 0).astype(np.uint8),
    "0-1.jpg": paint(1, 0),
    "white on nearly white.jpg": paint(255, 228),
    "0-15.jpg": paint(15, 0),
    "three tones.jpg": paint(halves(128, 255), 0),
    "thin class.png": paint(255, 0) + (np.indices(SHAPE)[0] == 36),
}


@pytest.mark.parametrize("name", NO_MASKS)
def test_what_fits_no_rule_is_refused_by_name(name):
    with pytest.raises(InputError, match=f"Cannot tell the object in {name}"):
        read_mask(save(name, NO_MASKS[name]))


def test_a_soft_mask_that_was_enlarged_in_blocks():
    soft = cv2.GaussianBlur(paint(255, 0), (3, 3), 0.5).repeat(2, 0).repeat(2, 1)
    np.testing.assert_array_equal(read_mask(save("a.png", soft)), M.repeat(2, 0).repeat(2, 1))


def test_grey_masks_split_above_128():
    grey = paint(255, 0)
    grey[0, :2] = 128, 129
    assert read_mask(save("mask.png", grey))[0, :2].tolist() == [0, 1]


def test_the_folder_says_what_a_mask_of_0_and_255_is():
    white = paint(255, 0)
    assert (read_folder([white, bordered(1), paint(1, 0)])[0] == white).all()  # all ignored
    assert (read_folder([white, paint(300, 0, np.uint16), bordered(7)])[0] == M).all()
    for others in ([paint(1, 0)], [white, white, bordered(1)]):
        with pytest.raises(InputError, match="255 may be 'ignore'"):
            read_folder([white, *others])
    with pytest.raises(InputError, match="255 may be 'ignore'"):
        read_folder([palette(x, BLACK, *[RED] * 255) for x in (white, M)])
    assert (read_folder([white, palette(M, BLACK, RED)]) == M).all()
    assert (read_folder([white, paint(1, 0)], object_values=[1, 255]) == M).all()


def test_the_folder_says_whether_a_mask_without_0_is_all_object():
    both = paint(2, 1)
    assert read_folder([both, paint(halves(1, 2), 0)])[0].all()
    with pytest.raises(InputError, match="no background"):
        read_folder([both, paint(1, 0)])
    with pytest.raises(InputError, match="no background"):
        read_folder([paint(1, 2) + BORDER, paint(1, 0)], ignore_values=[3])


@pytest.mark.parametrize(
    ("usual", "odd"), [(paint(255, 0), bordered(1)), (paint(1, 0), paint(255, 0))]
)
def test_a_mask_outside_the_sample_cannot_contradict_the_rule(usual, odd):
    rule = choose_rule([str(save("usual.png", usual))] * 2 * SAMPLE)
    with pytest.raises(InputError, match=r"odd\.png"):
        rule.read(str(save("odd.png", odd)))


def test_named_values_keep_255_ignored_and_must_occur():
    two = np.where(M & LEFT, 7, bordered(15)).astype(np.uint8)
    for mask, name in ((two, 7), (palette(two, *VOC[:7], BLUE, *VOC[8:]), "blue")):
        labels = read_folder([mask], object_values=[name])[0]
        np.testing.assert_array_equal(labels, np.where(BORDER, 255, M & LEFT))
    with pytest.raises(InputError, match="values 0, 7, 15, 255"):
        read_folder([two], object_values=[8])
    for typo in (dict(object_values=["1,2"]), dict(object_values=[1], ignore_values=[1])):
        with pytest.raises(InputError, match="value"):
            read_folder([two], **typo)


@pytest.mark.parametrize("seed", range(40))
def test_flat_values_are_read_as_labels_or_refused(seed):
    rng = np.random.default_rng(seed)
    values = rng.choice([0, 0, 1, 2, 7, 31, 38, 128, 254, 255, 255, 256, 9000], rng.integers(2, 5))
    pixels = rng.choice(values, (5, 7)).repeat(8, 0).repeat(8, 1).astype(np.uint16)
    try:
        labels = read_mask(save("a.png", pixels))
    except InputError:
        assert 0 not in pixels or 255 in pixels
        return
    assert ((labels == 0) == (pixels == 0)).all()
    assert (pixels[labels == 255] == 255).all()
    assert (labels == 1).any() == pixels.any()


@pytest.mark.parametrize(
    ("name", "folders", "pixels", "expected"),
    [
        (
            "CHAMELEON",
            "CHAMELEON/animals/1 CHAMELEON/masks/1",
            AMBIGUOUS["black on blue.png"][0],
            M,
        ),
        ("CHAMELEON", "CHAMELEON/animals/1 CHAMELEON/masks/1", M, M),
        (
            "CVC-300",
            "TestDataset/CVC-300/images/1 TestDataset/CVC-300/masks/1",
            paint(255, halves(11, 0)),
            M,
        ),
        (
            "Trans10K-easy",
            "test/easy/images/1 test/easy/masks/1_mask",
            paint(RED, halves(WHITE, BLACK)),
            M | LEFT,
        ),
    ],
)
def test_a_known_sets_quirk_holds_in_its_layout(name, folders, pixels, expected):
    image, mask = folders.split()
    save(f"{image}.jpg", photo())
    save(f"{mask}.png", pixels)
    (pair,) = DataRoot(".").load(name, "test").pairing.checked()
    np.testing.assert_array_equal(pair.read_mask(), expected)


def test_a_models_map_and_a_stack_are_no_masks():
    write_png(Path("a.png"), cv2.GaussianBlur(paint(255, 0), (3, 3), 0.5), signed=True)
    with pytest.raises(InputError, match=r"probability map.*mask\.png"):
        read_mask("a.png")
    with pytest.raises(InputError, match="2 frames"):
        read_mask(save("a.tif", M, save_all=True, append_images=[Image.new("L", (56, 40))]))
