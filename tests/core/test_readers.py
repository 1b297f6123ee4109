import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from cisnet_mmseg.errors import InputError
from cisnet_mmseg.io.images import read_image, read_map
from cisnet_mmseg.io.masks import read_mask
from cisnet_mmseg.io.pictures import read_header

from .files import SHAPE, blob, claim_size, photo, save

M = blob()
LEFT = np.indices(SHAPE)[1] < 20
EDGE = cv2.dilate(M.view(np.uint8), np.ones((3, 3))).view(bool) & ~M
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
    "chameleon.png": lambda p: save(p, paint(halves(BLACK, RED), halves(BLUE, GREEN))),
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
    np.testing.assert_array_equal(read_mask(name).pixels, M)


@pytest.mark.parametrize(
    ("pixels", "suffix", "value"),
    [
        (np.zeros(SHAPE, np.uint8), "png", False),
        (np.random.default_rng(0).integers(0, 9, SHAPE, np.uint8), "jpg", False),
        (np.zeros((*SHAPE, 4), np.uint8), "png", False),
        (palette(np.zeros(SHAPE), (120, 120, 120), RED), "png", False),
        (np.full(SHAPE, 255, np.uint8), "png", True),
        (np.ones(SHAPE, np.uint8), "png", True),
        (paint(RED, WHITE), "png", True),
    ],
)
def test_empty_and_full_masks(pixels, suffix, value):
    assert (read_mask(save(f"mask.{suffix}", pixels)).pixels == value).all()


REFUSED = {
    "photo.png": photo(),
    "photo.jpg": photo(),
    "grey photo.png": photo()[..., 0],
    "night photo.png": np.where(M, photo()[..., 0] // 2 + 40, 0).astype(np.uint8),
    "0-100.png": paint(100, 0),
    "0-128.png": paint(128, 0),
    "three classes.png": paint(halves(255, 128), 0),
    "labels with ignore.png": paint(1, 0) + EDGE * np.uint8(255),
    "0-1.jpg": paint(1, 0),
    "viridis.png": paint((253, 231, 37), (68, 1, 84)),
    "black second.png": palette(M, RED, BLACK),
    "16-bit 0-1000.png": paint(1000, 0, np.uint16),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_mask_that_fits_no_rule_is_refused_by_name(name):
    with pytest.raises(InputError, match=f"{name} is not a mask in a known encoding"):
        read_mask(save(name, REFUSED[name]))


def test_grey_masks_split_above_128():
    grey = paint(255, 0)
    grey[0, :2] = 128, 129
    assert read_mask(save("mask.png", grey)).pixels[0, :2].tolist() == [False, True]


RGB = photo()
GREY = np.dstack([RGB[..., 0]] * 3)


def mislabelled_tiff(path):
    tifffile.imwrite(path, RGB, photometric="rgb", compression="zlib")
    with tifffile.TiffFile(path, mode="r+") as file:
        file.pages[0].tags["PhotometricInterpretation"].overwrite(1)


IMAGES = {
    "迷彩 é x.png": (lambda p: save(p, RGB), RGB, 0),
    "grey.png": (lambda p: save(p, RGB[..., 0]), GREY, 0),
    "rgba.png": (lambda p: save(p, np.dstack([RGB, paint(255, 0)])), RGB, 0),
    "cmyk.jpg": (lambda p: save(p, Image.fromarray(RGB).convert("CMYK"), quality=100), RGB, 6),
    "16-bit.png": (lambda p: save(p, RGB[..., 0] * np.uint16(257)), GREY, 0),
    "16-bit rgb.png": (lambda p: cv2.imwrite(str(p), RGB[..., ::-1] * np.uint16(257)), RGB, 0),
    "16-bit rgb.tif": (lambda p: tifffile.imwrite(p, RGB * np.uint16(257)), RGB, 0),
    "lossless.webp": (lambda p: save(p, RGB, lossless=True), RGB, 0),
    "png named.jpg": (lambda p: save(p, RGB, format="PNG"), RGB, 0),
    "invalid orientation.png": (lambda p: save(p, RGB, orientation=0), RGB, 0),
    "tagged grey.tif": (mislabelled_tiff, RGB, 0),
}


@pytest.mark.parametrize("name", IMAGES)
def test_every_kind_of_image_gives_rgb(name):
    write, expected, tolerance = IMAGES[name]
    write(Path(name))
    image = read_image(name)
    assert image.dtype == np.uint8
    assert read_header(name).shape == SHAPE
    np.testing.assert_allclose(image.astype(int), expected, atol=tolerance)


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied_once(suffix, orientation):
    path = save(f"turned.{suffix}", RGB, orientation)
    with path.open("rb") as file:
        expected = np.asarray(ImageOps.exif_transpose(Image.open(file)))
    np.testing.assert_array_equal(read_image(path), expected)
    assert read_header(path) == (expected.shape[:2], orientation)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("read", [read_image, read_mask, read_map])
def test_bad_files_are_named(read):
    whole = save("whole.png", RGB[..., 0]).read_bytes()
    for name, content in {"cut.png": whole[:300], "text.png": b"hello", "empty.tif": b""}.items():
        Path(name).write_bytes(content)
        with pytest.raises(InputError, match=f"Cannot read {name}"):
            read(name)
    for side in (16_000, 60_000):
        with pytest.raises(InputError, match=r"huge\.png is past the limit"):
            read(claim_size(save("huge.png", M), side, side))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif", "bmp", "gif"])
def test_damaged_files_are_read_or_refused(suffix):
    rng, path = np.random.default_rng(0), save(f"file.{suffix}", paint(RED, BLACK), orientation=6)
    whole, refused = np.fromfile(path, np.uint8), 0
    for _ in range(200):
        damaged = whole[: rng.integers(1, 2 * len(whole))].copy()
        damaged[rng.integers(min(len(damaged), 200), size=2)] = rng.integers(256, size=2)
        damaged.tofile(path)
        for read in (read_image, read_mask):
            try:
                read(path)
            except InputError as error:
                refused += path.name in str(error)
    assert refused > 30


def test_a_damaged_tiff_prints_nothing_beside_its_error():
    content = bytearray(save("bad.tif", RGB).read_bytes())
    content[8], content[12] = 200, 99  # the number of tags, and the first one's type
    Path("bad.tif").write_bytes(content)
    code = (
        "from cisnet_mmseg import InputError, tune_process\n"
        "from cisnet_mmseg.io.images import read_image\n"
        "tune_process()\n"
        "try: read_image('bad.tif')\n"
        "except InputError as error: print(error)"
    )
    # In a process of its own, since pytest gives every logger a handler.
    done = subprocess.run([sys.executable, "-Wignore", "-c", code], capture_output=True, text=True)
    assert done.stdout.startswith("Cannot read bad.tif")
    assert not done.stderr


def test_maps_in_other_depths_give_the_same_levels():
    levels = RGB[..., 0]
    for pixels in (levels, GREY, levels * np.uint16(257), Image.fromarray(levels).convert("P")):
        np.testing.assert_array_equal(read_map(save("map.png", pixels)), levels)
    np.testing.assert_array_equal(read_map(save("map.tif", levels / np.float32(255))), levels)
    with pytest.raises(InputError, match="colour"):
        read_map(save("heat.png", RGB))


def test_the_real_tiff_equals_its_png(real_data):
    root = real_data / "CVC-ClinicDB"
    np.testing.assert_array_equal(
        read_image(root / "Original/1.tif"), read_image(root / "PNG/Original/1.png")
    )
    tiff, png = read_mask(root / "Ground Truth/1.tif"), read_mask(root / "PNG/Ground Truth/1.png")
    assert tiff.pixels.any()
    assert (tiff.pixels != png.pixels).sum() < 20  # the two files differ along the outline
