"""The server behind the review page. `tests/browser` drives the page itself."""

import csv
import io
import json
import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from cisnet_mmseg.data.pairing import pair_folders
from cisnet_mmseg.data.pairs import Source
from cisnet_mmseg.inference import runtimes
from cisnet_mmseg.io.images import read_image
from cisnet_mmseg.jobs.model import ModelChoice
from cisnet_mmseg.review.survey import Survey
from cisnet_mmseg.review.teacher import Teacher
from cisnet_mmseg.web.page import add_page
from cisnet_mmseg.web.service import Limits, make_app

from ..clicks import ByColour
from ..core.files import photo, save
from ..servers import command, serving, until
from ..videos import make_video
from .commands import cisnet, refusal

MASKS, EXPORT = Path("out/cisnet-review/masks"), Path("out/cisnet-review/export")
STROKE = dict(points=[[2, 2], [30, 2]], radius=2)


class Page:
    """Does what the page's scripts do."""

    def __init__(self, ask):
        self.ask = ask
        self.wait()

    def wait(self):
        self.survey = until(lambda: (x := self.ask.ok("/api/survey"))["state"] == "done" and x)
        self.rows = {row["name"]: row for row in self.survey["rows"]}

    def path(self, name):
        return f"/api/items/{self.rows[name]['id']}"

    def do(self, name, action, **more):
        revision = self.ask.ok(self.path(name))["revision"]
        return self.ask.ok(self.path(name), dict(action=action, revision=revision, **more))


@pytest.fixture
def reviewing(run, monkeypatch):
    for name, file in zip(("a", "b", "site/c", "site/d"), run.photos, strict=False):
        save(f"photos/{name}.jpg", read_image(file), quality=98)
    monkeypatch.setattr(runtimes, "open_click_network", lambda *_: ByColour())

    @contextmanager
    def start(out="out", model=None, **settings):
        model = model or ModelChoice(run.config, run.checkpoint, dict(runtime="torch", **settings))
        survey = Survey(Path("photos"), Path(out), model)
        add_page(app := make_app(survey.predictor, None, Limits()), survey, Teacher(survey))
        survey.start()
        try:
            with serving(app) as ask:
                yield Page(ask)
        finally:
            survey.close()

    return start


def mask_of(name):
    return np.asarray(Image.open(MASKS / f"{name}.png")) > 0


def labelled(masks=MASKS):
    pairs = pair_folders(Source(Path("photos"), Path(masks))).checked()
    return {pair.name: pair.read_mask() for pair in pairs}


def files_in(folder):
    return {x: (x.stat().st_mtime_ns, x.read_bytes()) for x in Path(folder).rglob("*.*g")}


def test_it_shares_its_results_with_predict_both_ways(reviewing, run, capsys):
    predict = ["predict", "--out", "out", "--runtime", "torch", *run.flags]
    cisnet(*predict, "photos/a.jpg", "--threshold", 0.8)
    earlier = files_in("out")
    with reviewing() as page:
        assert earlier.items() < files_in("out").items()
        assert page.survey["outdated"] == 1
        assert page.rows["b.jpg"]["score"] == run.in_torch()("photos/b.jpg").score
        page.do("a.jpg", "accept")
    expected = run.in_torch(threshold=0.8)("photos/a.jpg")
    assert (mask_of("a") != expected.mask).mean() < 2e-3
    saved = files_in(MASKS)
    cisnet(*predict, "photos")
    assert "This run predicted 1." in capsys.readouterr().out
    assert files_in(MASKS) == saved


@pytest.mark.parametrize("out", ["out", "photos/out", "photos"])
def test_decisions_last_and_are_training_labels(reviewing, run, out):
    photos = files_in("photos")
    with reviewing(out) as page:
        assert page.do("a.jpg", "accept")["review"] == "accepted"
        assert page.do("b.jpg", "nothing")["outline"] == ""
        page.do("site/c.jpg", "paint", **STROKE)
        assert page.do("site/c.jpg", "accept")["review"] == "corrected"
    with reviewing(out) as page:
        reviews = [row["review"] for row in page.rows.values()]
    assert reviews == ["accepted", "nothing", "corrected", None]
    masks = labelled(f"{out}/cisnet-review/masks")
    assert list(masks) == ["a", "b", "site/c"]
    assert np.array_equal(masks["a"], run.in_torch()("photos/a.jpg").mask)
    assert not masks["b"].any()
    assert masks["site/c"][2, 2:30].all()
    assert photos.items() <= files_in("photos").items()


def test_undo_walks_back_through_every_kind_of_step(reviewing):
    steps = [
        ("paint", STROKE),
        ("nothing", {}),
        ("click", dict(points=[[50, 40]])),
        ("box", dict(points=[[100, 70], [60, 50]])),
        ("reset", {}),
        ("accept", {}),
        ("paint", dict(points=[[50, 40]], radius=30, positive=False)),
    ]
    with reviewing() as page:
        views = [page.ask.ok(page.path("a.jpg"))]
        views += [page.do("a.jpg", action, **more) for action, more in steps]
        assert len({view["revision"] for view in views}) == len(views) - 1  # reset repeats one
        for earlier in reversed(views[:-1]):
            assert page.do("a.jpg", "undo") == earlier
        assert not list(MASKS.glob("*.png"))


def test_a_second_tab_or_an_image_editor_is_never_overwritten(reviewing):
    with reviewing() as page:
        stale = dict(action="nothing", revision=page.ask.ok(page.path("a.jpg"))["revision"])
        stale_too = stale | dict(revision=page.do("a.jpg", "paint", **STROKE)["revision"])
        assert page.ask(page.path("a.jpg"), stale).status == 409
        save(MASKS / "a.png", edited := ~mask_of("a"))
        assert page.ask(page.path("a.jpg"), stale_too).status == 409
        assert page.do("a.jpg", "accept")["review"] == "corrected"
    assert np.array_equal(labelled()["a"], edited)


def test_a_failed_write_is_an_error_and_changes_nothing(reviewing, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    with reviewing() as page:
        before = page.do("a.jpg", "paint", **STROKE)
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", full)
            step = dict(action="paint", points=[[9, 70]], radius=9, revision=before["revision"])
            assert "No space left" in page.ask(page.path("a.jpg"), step).json["detail"]
        assert page.ask.ok(page.path("a.jpg")) == before
        assert page.do("a.jpg", "paint", **STROKE)["outline"] == before["outline"]


def test_a_new_photo_under_an_old_name_does_not_inherit_its_mask(reviewing):
    with reviewing() as page:
        page.do("a.jpg", "accept")
        page.do("b.jpg", "accept")
    saved = files_in(MASKS)
    save("photos/a.jpg", photo(shape=mask_of("a").shape))
    os.utime("photos/b.jpg", (1, 1))  # as copying does
    with reviewing() as page:
        assert "earlier file of this name" in page.rows["a.jpg"]["error"]
        assert page.ask(page.path("a.jpg"), dict(action="nothing", revision="")).status == 400
        assert page.rows["b.jpg"]["review"] == "accepted"
    assert list(labelled()) == ["b"]
    assert files_in(MASKS) == saved


def test_odd_files_fail_alone_and_nothing_outside_is_reached(reviewing):
    Path("photos/link.png").symlink_to(save("private.png", photo()).resolve())
    Path("photos/broken.jpg").write_text("no picture")
    shutil.copy("private.png", "photos/b.png")
    shutil.copy("private.png", os.fsdecode(b"photos/caf\xe9.png"))
    with reviewing() as page:
        failed = {name for name, row in page.rows.items() if row["error"]}
        assert failed == {"link.png", "broken.jpg", "b.jpg", "b.png"}
        assert page.do("caf\\udce9.png", "nothing")["review"] == "nothing"
        for end in ("", "/thumbnail", "/image"):
            assert "outside" in page.ask(page.path("link.png") + end).json["detail"]
        for path in ("/static/../page.py", "/static/..%2Fpage.py", "/api/export/..%2F..%2Fa.png"):
            assert page.ask(path).status == 404
        assert page.ask("/api/items/a.jpg").status == 404
        assert page.ask("/api/training/start", b"", origin="http://other.example").status == 403
        assert page.ask.ok("/api/export", ["coco"])["missing"] == 4
    assert not Path("out/link.png").exists()


def test_a_video_is_reviewed_by_its_best_frame(reviewing, run):
    frames = [read_image(path)[:80] for path in run.photos]
    for name in ("clip", "wind"):
        make_video(f"photos/{name}.mp4", frames, rate=2)
    with reviewing() as page:
        number = page.rows["clip.mp4"]["frame"]
        shown = page.ask(f"{page.path('clip.mp4')}/image?frame={number}").body
        gaps = [np.abs(x - np.int16(Image.open(io.BytesIO(shown)))).mean() for x in frames]
        assert np.argmin(gaps) == number
        page.do("clip.mp4", "paint", **STROKE)
        page.do("wind.mp4", "nothing")
        page.ask.ok("/api/export", ["megadetector", "coco"])
    assert labelled()[f"clip.frames/{number:06}"][2, 2:30].all()
    images = json.loads((EXPORT / "megadetector.json").read_text())["images"]
    found = {x["file"]: {y.get("frame_number") for y in x["detections"]} for x in images}
    assert (len(found["clip.mp4"]) > 1, found["wind.mp4"]) == (True, set())
    names = [x["file_name"] for x in json.loads((EXPORT / "coco.json").read_text())["images"]]
    assert sum((EXPORT / name).is_file() for name in names) == 2


def test_exports_hold_the_corrections_and_read_back(reviewing, run):
    with reviewing() as page:
        page.do("a.jpg", "nothing")
        page.do("b.jpg", "paint", points=[[20, 20], [80, 60]], radius=9)
        page.ask.ok("/api/export", ["coco", "labelme", "yolo", "megadetector"])
        text = page.ask("/api/export/table").body.decode("utf-8-sig")
        (EXPORT / "results.csv").write_text("my notes")
        assert "Rename it" in page.ask("/api/export", []).json["detail"]
    rows = {x["file"]: (x["review"], x["score"]) for x in csv.DictReader(text.splitlines())}
    unreviewed = run.in_torch()("photos/site/c.jpg")
    assert (rows["a.jpg"], rows["b.jpg"]) == (("nothing", "0.0"), ("corrected", "1.0"))
    assert rows["site/c.jpg"] == ("", str(unreviewed.score))
    for place in ("coco.json", "labelme", "yolo/labels"):
        masks = labelled(EXPORT / place)
        assert not masks["a"].any()
        for found, true in ((masks["b"], mask_of("b")), (masks["site/c"], unreviewed.mask)):
            assert (found & true).sum() > 0.97 * (found | true).sum()


def test_predicting_again_spares_what_was_reviewed(reviewing):
    with reviewing() as page:
        page.do("a.jpg", "accept")
    before = files_in("out")
    with reviewing(search="normal") as page:
        assert page.survey["outdated"] == 3
        page.ask.ok("/api/predict-again", {})
        page.wait()
        assert page.survey["outdated"] == 0
        assert "trains only small" in page.ask("/api/training/start", {}).json["detail"]
    changed = {path.stem for path, _ in files_in("out").items() - before.items()}
    assert changed == {"b", "c", "d"}


def test_a_model_that_does_not_load_is_reported(reviewing):
    Path("bad.safetensors").write_text("no weights")
    with reviewing(model=ModelChoice("bad.safetensors", settings=dict(runtime="torch"))) as page:
        assert "bad.safetensors" in page.survey["error"]
        assert page.survey["left"] == 4


def test_a_folder_that_cannot_be_listed_is_reported(reviewing, monkeypatch):
    def fail(*_):
        raise OSError("The card was pulled out")

    monkeypatch.setattr("cisnet_mmseg.review.survey.Plan", fail)
    with reviewing() as page:
        assert (page.survey["error"], page.rows) == ("The card was pulled out", {})


def test_the_command_survives_a_kill_and_has_its_folder_to_itself(reviewing, run, capsys):
    flags = ["photos", "--out", "out", "--runtime", "torch", *run.flags]
    cisnet("predict", *flags)
    with command("review", *flags, "--no-browser") as (process, ask):
        assert "Another `cisnet review`" in refusal(capsys, "review", *flags)
        Page(ask).do("a.jpg", "nothing")
        process.kill()
    with reviewing() as page:
        assert page.rows["a.jpg"]["review"] == "nothing"
    assert "not a folder" in refusal(capsys, "review", "nowhere", "--out", "out")
