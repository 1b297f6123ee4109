"""``cisnet predict`` and ``cisnet inspect``."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms

from cisnet_mmseg import Predictor
from cisnet_mmseg.io.images import read_image, read_photo
from cisnet_mmseg.io.levels import to_levels
from cisnet_mmseg.jobs import work
from cisnet_mmseg.models.inspection import trace_head

from .commands import cisnet, refusal


@pytest.fixture
def put(run):
    def call(*names):
        for name in names:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Image.open(run.photos[0]).save(name)

    return call


def files(folder):
    return {
        str(p.relative_to(folder)): p.read_bytes()
        for p in Path(folder).rglob("[!.]*.*")
        if p.suffix not in (".csv", ".jsonl", ".lock")
    }


def test_each_kind_of_output(run):
    photo, kinds = run.photos[0], ["--masks", "--overlays", "--cutouts", "--json"]
    cisnet("predict", photo, "--out", "o", *kinds, "--threshold", 0.4, *run.flags)
    rgb, result = read_image(photo), Predictor(run.config, run.checkpoint, threshold=0.4)(photo)
    levels, mask, overlay, cutout = (
        np.asarray(Image.open(f"o/0000{kind}.png")) for kind in ("", ".mask", ".overlay", ".cutout")
    )
    inside = result.mask
    assert 0 < inside.mean() < 1
    assert np.array_equal(levels, to_levels(result.probability))
    assert np.array_equal(mask, 255 * inside)
    assert np.array_equal((overlay != rgb).any(axis=2), inside)
    assert np.array_equal(cutout, np.dstack([rgb, levels]) * inside[..., None])
    record = json.loads(Path("o/0000.objects.json").read_text())
    assert record == dict(
        image="0000.png", width=110, height=81, score=result.score, objects=result.objects
    )


def test_sub_folders_are_kept_and_bad_files_are_listed_at_the_end(run, put, capsys):
    put("in/a.v2.JPG", "in/deep/é b.png", "in/z.webp", "in/.hidden.png", "single.bmp")
    Path("in/cut.jpg").write_bytes(Path("in/a.v2.JPG").read_bytes()[:900])
    for name in ("in/film.mp4", "in/camera.cr2"):
        Path(name).write_text("no picture")
    inputs = ["in", "single.bmp", "./single.bmp", "absent.jpg"]
    message = refusal(capsys, "predict", *inputs, "--out", "o", *run.flags)
    assert set(files("o")) == {"a.v2.png", "deep/é b.png", "z.png", "single.png"}
    for word in ("3 not done", "cut.jpg", "film.mp4", "absent.jpg", "1 .cr2"):
        assert word in message


def test_no_input_and_no_other_file_is_overwritten(run, put, capsys):
    put("in/a.png", "in/b.jpg", "truth/b.png")
    before = files(".")
    assert "in/a.png is an input" in refusal(capsys, "predict", "in", "--out", "in", *run.flags)
    assert "truth/b.png is there" in refusal(capsys, "predict", "in", "--out", "truth", *run.flags)
    assert before.items() <= files(".").items()


def test_two_inputs_never_share_an_output(run, put, capsys):
    put("x/a.jpg", "x/A.png", "x/b.jpg", "x/b.mask.jpg", "x/c.jpg", "y/c.jpg", "y/d.jpg")
    assert "6 not done" in refusal(capsys, "predict", "x", "y", "--out", "o", "--masks", *run.flags)
    assert set(files("o")) == {"d.png", "d.mask.png"}


@pytest.mark.parametrize("out", ["in", "in/maps"])
def test_a_second_run_replaces_its_outputs_and_does_not_read_them(out, run, put):
    put("in/a.jpg")
    listings = []
    for _ in range(2):
        cisnet("predict", "in", "--out", out, "--overlays", "--json", *run.flags)
        listings.append(files("in"))
    assert listings[0] == listings[1]


def test_only_a_few_images_are_in_memory(frozen, monkeypatch):
    Path("in").mkdir()
    for i in range(60):
        shutil.copy(frozen.photos[0], f"in/{i}.png")
    held, most, write = [], [], work.write_shot
    monkeypatch.setattr(work, "read_photo", lambda path: held.append(path) or read_photo(path))
    monkeypatch.setattr(
        work, "write_shot", lambda *a: (most.append(len(held)), held.pop(), write(*a))[2]
    )
    cisnet("predict", "in", "--out", "o", "--threads", 2, *frozen.flags)
    assert len(most) == 60
    assert max(most) < 16


def test_inspect_draws_each_term_of_the_head(either, capsys):
    cisnet("inspect", either.photos[0], "--out", "inside.png", *either.flags)
    assert np.asarray(Image.open("inside.png")).std() > 20
    predict = either.in_torch()
    rows = dict(
        trace_head(predict._model.network.segmentor.decode_head, lambda: predict(either.photos[0]))
    )
    units = [f"MSCSub F{pair}" for pair in ("4-1", "4-2", "4-3", "3-1", "3-2", "2-1")]
    assert list(rows) == [*units, "Level sums", "EGA outputs"]
    assert [text.split()[0] for text, _ in rows[units[0]]] == [
        *("Plain", "1x3", "3x1", "1x5", "5x1", "Output")
    ]
    assert len({x.tobytes() for tiles in rows.values() for _, x in tiles}) == 6 * 6 + 3 + 3
    photo = either.photos[0]
    assert "not the image" in refusal(capsys, "inspect", photo, "--out", photo, *either.flags)


def test_cutouts_keep_the_colours_and_the_transparency(run):
    rgb, profile = (
        read_image(run.photos[0]),
        ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")),
    )
    alpha = np.broadcast_to(np.repeat(np.uint8([0, 100]), 55), rgb.shape[:2])
    Image.fromarray(np.dstack([rgb, alpha])).save("a.png", icc_profile=profile.tobytes())
    cisnet(
        "predict", "a.png", "--out", "o", "--cutouts", "--overlays", "--threshold", 0, *run.flags
    )
    for kind in ("cutout", "overlay"):
        assert Image.open(f"o/a.{kind}.png").info["icc_profile"] == profile.tobytes()
    opacity = np.asarray(Image.open("o/a.cutout.png"))[..., 3]
    assert (opacity[:, :55].max(), opacity[:, 55:].max()) == (0, 100)
    predictor = Predictor(run.config, run.checkpoint, threshold=0)
    for given in ("a.png", Image.open("a.png"), np.dstack([rgb, alpha])):
        np.testing.assert_array_equal(predictor(given).mask, alpha > 0)
