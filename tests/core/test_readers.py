import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms, ImageOps, features

from cisnet_mmseg.errors import InputError
from cisnet_mmseg.io.folders import list_pictures
from cisnet_mmseg.io.images import read_image, read_map, read_photo
from cisnet_mmseg.io.masks import read_mask
from cisnet_mmseg.io.pictures import read_header
from cisnet_mmseg.io.signed import is_signed

from .files import SHAPE, blob, claim_size, photo, save, write_png

M = blob()
RGB = photo()
GREY = np.dstack([RGB[..., 0]] * 3)


def mislabelled_tiff(path):
    tifffile.imwrite(path, RGB, photometric="rgb", compression="zlib")
    with tifffile.TiffFile(path, mode="r+") as file:
        file.pages[0].tags["PhotometricInterpretation"].overwrite(1)


def bands(path, pixels, planarconfig="contig"):
    tifffile.imwrite(path, pixels, photometric="minisblack", planarconfig=planarconfig)


IMAGES = {
    "迷彩 é x.png": (lambda p: save(p, RGB), RGB, 0),
    "grey.png": (lambda p: save(p, RGB[..., 0]), GREY, 0),
    "opaque.png": (lambda p: save(p, Image.fromarray(RGB).convert("RGBA")), RGB, 0),
    "photo.avif": (lambda p: save(p, RGB, quality=100, subsampling="4:4:4"), RGB, 4),
    "photo.jp2": (lambda p: save(p, RGB), RGB, 0),
    "planar tagged grey.tif": (lambda p: bands(p, np.moveaxis(RGB, 2, 0), "separate"), RGB, 0),
    "16-bit bands.tif": (lambda p: bands(p, RGB * np.uint16(257)), RGB, 0),
    "near-infrared.tif": (lambda p: bands(p, np.dstack([RGB, M]) * np.uint16(257)), RGB, 0),
    "float rgb.tif": (
        lambda p: tifffile.imwrite(p, RGB / np.float32(255), photometric="rgb"),
        RGB,
        0,
    ),
    "12-bit lzw.tif": (
        lambda p: cv2.imwrite(str(p), RGB[..., ::-1].astype(np.uint16) * 16),
        RGB,
        1,
    ),
    "12-bit rgb.png": (
        lambda p: cv2.imwrite(str(p), RGB[..., ::-1].astype(np.uint16) * 16),
        RGB,
        1,
    ),
    "white is 0.tif": (
        lambda p: tifffile.imwrite(p, ~(RGB[..., 0] * np.uint16(257)), photometric="miniswhite"),
        GREY,
        0,
    ),
    "12-bit grey.jp2": (lambda p: save(p, RGB[..., 0].astype(np.uint16) * 16), GREY, 1),
    "12-bit rgb.jp2": (
        lambda p: cv2.imwrite(
            str(p),
            RGB[..., ::-1].astype(np.uint16) * 16,
            [cv2.IMWRITE_JPEG2000_COMPRESSION_X1000, 1000],
        ),
        RGB,
        1,
    ),
    "dark 16-bit.png": (lambda p: save(p, RGB[..., 0] // 8 * np.uint16(257)), GREY // 8, 0),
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
    if name.endswith(".avif") and not features.check("avif"):
        pytest.skip("this build of Pillow has no AVIF")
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
    rng, path = (
        np.random.default_rng(0),
        save(
            f"file.{suffix}",
            np.dstack([M * np.uint8(255), 0 * M, 0 * M]).astype(np.uint8),
            orientation=6,
        ),
    )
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


@pytest.mark.filterwarnings("ignore")
def test_damaged_bands_are_read_or_refused(caplog):
    caplog.set_level("CRITICAL", "tifffile")
    bands("a.tif", RGB * np.uint16(257))
    rng, whole, refused = np.random.default_rng(0), np.fromfile("a.tif", np.uint8), 0
    for _ in range(300):
        damaged = whole.copy()
        damaged[rng.integers(250, size=2)] = rng.choice([0, 1, 2, 3, 5, 8, 255], 2)
        try:
            assert read_image(damaged.tobytes()).shape[2] == 3
        except InputError:
            refused += 1
    assert 30 < refused < 300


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
    for scale in (1, 4, 16):
        np.testing.assert_array_equal(
            read_map(save("map.png", levels.astype(np.uint16) * scale)), levels
        )
    cv2.imwrite("map.png", GREY.astype(np.uint16))
    np.testing.assert_array_equal(read_map("map.png"), levels)
    np.testing.assert_array_equal(read_map(save("map.png", M.astype(np.uint16))) > 0, M)
    with pytest.raises(InputError, match="sigmoid"):
        read_map(save("logits.tif", levels / np.float32(25) - 5))
    np.testing.assert_array_equal(read_map(save("map.tif", levels / np.float32(255))), levels)
    with pytest.raises(InputError, match="colour"):
        read_map(save("heat.png", RGB))


DEEP = {
    "8 in 16": lambda x: x.astype(np.uint16),
    "10 bits": lambda x: x.astype(np.uint16) * 4,
    "12 bits": lambda x: x.astype(np.uint16) * 16,
    "14 bits": lambda x: x.astype(np.uint16) * 64,
    "a hot pixel": lambda x: np.where(
        np.indices(x.shape).any(axis=0), x.astype(np.uint16) * 16, np.uint16(65535)
    ),
    "thermal": lambda x: x.astype(np.uint16) * 3 + np.uint16(29_300),
    "degrees": lambda x: x / np.float32(10) - 5,
    "signed": lambda x: x.astype(np.int16) * 8 - 1000,
    "float to 255": lambda x: x.astype(np.float32),
    "doubles": lambda x: x / 255,
    "missing data": lambda x: np.where(x < 3, np.nan, x / np.float32(255)).astype(np.float32),
}


@pytest.mark.parametrize("name", DEEP)
def test_a_deep_photo_looks_like_its_8_bits(name):
    grey = RGB[..., 0].copy()
    grey[:2], grey[-2:] = 255, 0
    tifffile.imwrite("deep.tif", DEEP[name](grey))
    np.testing.assert_allclose(read_image("deep.tif")[..., 1].astype(int), grey, atol=2)


def test_other_bands_are_refused_with_their_conversion():
    bands("a.tif", np.zeros((*SHAPE, 7), np.uint16))
    with pytest.raises(InputError, match=r"a\.tif has 7 bands.*gdal_translate"):
        read_image("a.tif")


@pytest.mark.parametrize("options", [{}, dict(progressive=True), dict(restart_marker_rows=1)])
def test_a_jpeg_may_lack_its_end_marker_but_not_its_picture(options, caplog):
    whole = save("a.jpg", photo(0, (1200, 200)), **options).read_bytes()
    for cut in (1, 2):
        np.testing.assert_array_equal(read_image(whole[:-cut]), read_image(whole))
    assert not caplog.text
    if "progressive" not in options:
        assert (read_image(whole[:-20])[:1160] == read_image(whole)[:1160]).all()
        assert "cut short" in caplog.text
    for share in (0.1, 0.5, 0.9):
        with pytest.raises(InputError, match="cut short"):
            read_image(whole[: int(share * len(whole))])


@pytest.mark.parametrize("suffix", ["gif", "tif", "png", "webp", "mpo"])
def test_further_frames_are_never_dropped_in_silence(suffix, caplog):
    more = [Image.fromarray(photo(seed)) for seed in (1, 2)]
    path = save(f"a.{suffix}", RGB, save_all=True, append_images=more)
    assert np.abs(read_image(path).astype(int) - RGB).mean() < 12
    assert f"a.{suffix}' has 3 frames" in caplog.text


def test_a_tiffs_overviews_are_no_frames(caplog):
    with tifffile.TiffWriter("a.tif") as file:
        file.write(RGB)
        file.write(RGB[::2, ::2], subfiletype=1)
    np.testing.assert_array_equal(read_image("a.tif"), RGB)
    assert not caplog.text


def test_what_transparency_hides_stays_hidden():
    first, second = (
        read_photo(
            save("a.png", np.dstack([np.where(M[..., None], RGB, hidden), M * np.uint8(255)]))
        )
        for hidden in (photo(1), photo(2))
    )
    np.testing.assert_array_equal(first.rgb, second.rgb)
    np.testing.assert_array_equal(first.rgb[M], RGB[M])
    np.testing.assert_array_equal(first.alpha > 0, M)


def test_a_profile_passes_from_a_photo_to_a_png():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    write_png(Path("b.png"), RGB, True, read_photo(save("a.jpg", RGB, icc_profile=profile)).profile)
    assert Image.open("b.png").info["icc_profile"] == profile
    assert is_signed(Path("b.png"))


def test_heic_is_read_without_changing_the_hosts_pillow():
    path = Path(__file__).parent / "red_left.heic"
    image = read_image(path).astype(int)
    assert read_header(path).shape == image.shape[:2] == (64, 96)
    assert np.abs(image[:, :40] - (255, 0, 0)).max() < 12
    assert np.abs(image[:, 56:] - (0, 0, 255)).max() < 12
    assert "HEIF" not in Image.OPEN
    assert "red_left" in list_pictures(path.parent).pictures
    with pytest.raises(InputError, match="Cannot read"):
        read_image(path.read_bytes()[:-20])


def test_the_real_tiff_equals_its_png(real_data):
    root = real_data / "CVC-ClinicDB"
    np.testing.assert_array_equal(
        read_image(root / "Original/1.tif"), read_image(root / "PNG/Original/1.png")
    )
    tiff, png = read_mask(root / "Ground Truth/1.tif"), read_mask(root / "PNG/Ground Truth/1.png")
    assert tiff.any()
    assert (tiff != png).sum() < 20  # the two files differ along the outline
