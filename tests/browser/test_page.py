"""The review page in a real browser, on the real command with `small`."""

import csv
import os
from pathlib import Path

import cv2
import numpy as np
import pytest
import skimage.data
from PIL import Image
from playwright.sync_api import expect

from cisnet_mmseg.data.synthetic import write_scenes
from cisnet_mmseg.jobs.journal import Journal
from cisnet_mmseg.jobs.records import Record

from ..core.files import photo, save
from ..servers import command

pytestmark = pytest.mark.usefixtures("dinov2")
REVIEW = "review", "photos", "--out", "out", "--no-browser"
ODD = "<img src=x onerror=document.write(1)>&amp;#.png"


def mask_of(name):
    return np.asarray(Image.open(f"out/cisnet-review/masks/{name}.png")) > 0


def button(page, name):
    return page.get_by_role("button", name=name).first


def on_screen(page, x, y):
    return page.evaluate(
        "([x, y]) => { const p = new DOMPoint(x, y).matrixTransform(scene.getScreenCTM());"
        " return [p.x, p.y]; }",
        [x, y],
    )


def drag(page, start, end):
    page.mouse.move(*on_screen(page, *start))
    page.mouse.down()
    page.mouse.move(*on_screen(page, *end), steps=5)
    page.mouse.up()


def shows(page, name, state):
    expect(page.locator("#name")).to_have_text(name)
    expect(page.locator("#saved")).to_have_text(state)


def test_a_survey_from_the_gallery_to_the_export(tabs, shoot):
    for name in ("cat", "astronaut", "coffee", "rocket", "grass"):
        save(f"photos/{name}.jpg", getattr(skimage.data, name)())
    save(f"photos/{ODD}", skimage.data.gravel())
    Path("photos/broken.jpg").write_text("no picture")
    Path("photos/raw.cr2").touch()
    with command(*REVIEW) as (server, ask):
        page = tabs(ask)
        expect(page.locator(".tile")).to_have_count(7)
        shoot(page, "predicting")
        expect(page.locator("#activity")).to_have_text("7 files")
        expect(page.locator("#filters button")).to_have_text(
            ["All7", "To review6", "Something found2", "Nothing found4", "Reviewed0", "Failed1"]
        )
        expect(page.get_by_text(ODD)).to_be_visible()
        shoot(page, "gallery")

        page.keyboard.press("ArrowRight")  # by keyboard alone: accept the two best
        page.keyboard.press("Enter")
        for _ in range(2):
            expect(page.locator("#saved")).to_have_text("Not reviewed")
            name = page.inner_text("#name")
            shoot(page, "viewer")
            page.keyboard.press("a")
            expect(page.locator("#name")).not_to_have_text(name)
        assert mask_of("cat").mean() > 0.3
        assert mask_of("astronaut")[120, 220]
        page.keyboard.press("Escape")

        page.get_by_text("coffee.jpg").click()  # a click finds what is no animal
        shows(page, "coffee.jpg", "Not reviewed")
        page.mouse.click(*on_screen(page, 290, 150))
        shows(page, "coffee.jpg", "Saved: corrected")
        assert (clicked := mask_of("coffee"))[150, 290]
        page.keyboard.press("3")
        drag(page, (170, 15), (412, 310))
        shows(page, "coffee.jpg", "Saved: corrected")
        shoot(page, "corrected")
        assert mask_of("coffee").sum() > 20_000
        page.keyboard.press("z")
        page.keyboard.press("4")
        page.mouse.wheel(0, -200)
        page.wait_for_timeout(200)
        drag(page, (200, 300), (300, 300))
        page.keyboard.press("5")
        page.mouse.click(*on_screen(page, 290, 150))
        shows(page, "coffee.jpg", "Saved: corrected")
        painted = mask_of("coffee")
        assert (painted[300, 200:300].all(), painted[150, 290]) == (True, False)
        assert np.array_equal(painted[:130], clicked[:130])
        page.keyboard.press("h")
        expect(page.locator("#mask")).to_be_hidden()

        page.reload()  # it survives a reload and a second tab
        shows(page, "coffee.jpg", "Saved: corrected")
        other = tabs(ask, "/" + page.evaluate("location.hash"))
        shows(other, "coffee.jpg", "Saved: corrected")
        other.keyboard.press("5" if painted[200, 300] else "4")  # either changes the middle
        other.keyboard.press("c")
        shows(other, "coffee.jpg", "Saved: corrected")
        assert mask_of("coffee")[200, 300] != painted[200, 300]
        other.close()
        page.keyboard.press("n")
        shows(page, "coffee.jpg", "Not saved")
        expect(page.locator("#problem")).to_contain_text("changed elsewhere")
        shoot(page, "conflict")
        page.keyboard.press("n")
        expect(page.locator("#name")).not_to_have_text("coffee.jpg")
        assert not mask_of("coffee").any()
        page.keyboard.press("?")
        shoot(page, "keys")
        page.keyboard.press("Escape")
        page.keyboard.press("Escape")

        page.get_by_text("broken.jpg").click()
        expect(page.locator("#veil")).to_contain_text("Replace the file")
        shoot(page, "failed-photo")
        page.go_back()
        page.fill("#search", "zebra")
        expect(page.get_by_text("No photo matches")).to_be_visible()
        page.fill("#search", "")

        button(page, "Export").click()
        page.get_by_label("COCO").check()
        page.click("#write")
        with page.expect_download() as download:
            page.get_by_text("Download the table").click()
        shoot(page, "export")
        rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
        assert {x["file"]: x["review"] for x in rows}["coffee.jpg"] == "nothing"
        page.keyboard.press("Escape")

        page.get_by_text("grass.jpg").click()  # with the server gone, nothing is shown as saved
        shows(page, "grass.jpg", "Not reviewed")
        server.kill()
        server.wait()
        page.keyboard.press("n")
        shows(page, "grass.jpg", "Not saved")
        expect(page.locator("#offline")).to_be_visible()
        shoot(page, "server-gone")
    with command(*REVIEW, "--port", ask.port):
        expect(page.locator("#offline")).to_be_hidden()
        page.keyboard.press("n")
        expect(page.locator("#name")).not_to_have_text("grass.jpg")
        page.keyboard.press("Escape")
        expect(button(page, "Reviewed")).to_have_text("Reviewed4")


def test_it_learns_a_new_kind_of_object(tabs, shoot):
    write_scenes(Path(), 14, seed=0, shape=(200, 260))
    Path("images").rename("photos")
    with command(*REVIEW) as (_, ask):
        page = tabs(ask)
        expect(page.locator("#activity")).to_have_text("14 files")
        button(page, "Train").click()
        expect(page.locator("#start")).to_be_disabled()
        shoot(page, "train-empty")
        for row in ask.ok("/api/survey")["rows"][:10]:
            truth, path = cv2.imread(f"masks/{row['name']}", 0), f"/api/items/{row['id']}"
            view = ask.ok(path, dict(action="nothing", revision=ask.ok(path)["revision"]))
            x, y, width, height = cv2.boundingRect(truth)
            corners = [[x, y], [x + width, y + height]]
            ask.ok(path, dict(action="box", points=corners, revision=view["revision"]))
        page.click("#start")
        page.click("#cancel")
        expect(page.locator("#start")).to_be_enabled()
        assert not list(Path("out/cisnet-review/models").iterdir())

        page.click("#start")
        expect(page.locator("#train-running")).to_contain_text("Training, ")
        shoot(page, "training")
        expect(page.locator("#verdict")).to_contain_text("Fine-tuning helped")
        shoot(page, "trained")
        page.click("#use")
        expect(page.locator("#train")).to_be_hidden()
        expect(page.locator("#activity")).to_have_text("14 files")
        for row in ask.ok("/api/survey")["rows"][10:]:
            assert row["score"] > 0.5
    with command(*REVIEW) as (_, ask):  # the new model stays in use
        assert ask.ok("/api/survey")["training"]["in_use"]


def test_twenty_thousand_photos_make_few_tiles(tabs):
    first, journal = save("photos/00000.jpg", photo()), Journal(Path("out"))
    stamp = f"{first.stat().st_size} {first.stat().st_mtime_ns}"
    for i in range(20_000):
        if i:
            os.link(first, f"photos/{i:05}.jpg")
        result = dict(frames=[dict(score=i / 1e5, objects=[])], facts=dict(width=56, height=40))
        journal.add(Record(f"{i:05}.jpg", stamp=stamp, **result))
    with command(*REVIEW) as (_, ask):
        page = tabs(ask)
        expect(page.locator(".tile .name").first).to_have_text("19999.jpg")
        page.keyboard.press("ArrowDown")
        page.keyboard.press("End")
        expect(page.locator(".tile:focus .name")).to_have_text("00000.jpg")
        assert page.locator(".tile").count() < 100


def test_an_empty_folder_a_bad_model_and_a_token(tabs, shoot):
    Path("photos").mkdir()
    with command(*REVIEW, CISNET_TOKEN="secret") as (_, ask):
        assert "token" in tabs(ask).content()
        page = tabs(ask, "/?token=secret")
        expect(page.get_by_text("No photos or videos here")).to_be_visible()
        assert "secret" not in page.url
        shoot(page, "empty")
    save("photos/a.png", photo())
    Path("bad.safetensors").write_text("no weights")
    with command(*REVIEW, "--model", "bad.safetensors") as (_, ask):
        page = tabs(ask)
        page.emulate_media(color_scheme="dark")
        expect(page.locator("#trouble")).to_contain_text("bad.safetensors")
        shoot(page, "bad-model")
