"""The answer of ``cisnet predict``: its table, its formats, and jobs that go on."""

import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image
from pycocotools.coco import COCO

from cisnet_mmseg.data.pairing import pair_up
from cisnet_mmseg.data.pairs import Source
from cisnet_mmseg.io.images import read_image, read_map
from cisnet_mmseg.jobs import work
from cisnet_mmseg.jobs.ranks import Rank
from cisnet_mmseg.jobs.records import Record

from ..videos import make_video, probe
from .commands import cisnet, refusal


@pytest.fixture
def predict(run):
    Path("in/site").mkdir(parents=True)
    for photo, name in zip(run.photos, ("a", "b", "site/c", "site/é", "=1+1"), strict=True):
        shutil.copy(photo, f"in/{name}.png")
    return ["predict", "in", "--out", "o", "--runtime", "torch", *run.flags]


@pytest.fixture
def read(monkeypatch):
    """Gives the names of the photos that were read since it was last called."""
    names, original = [], work.read_photo
    monkeypatch.setattr(work, "read_photo", lambda x: names.append(x.stem) or original(x))
    return lambda: sorted(names.pop() for _ in range(len(names)))


def table(folder="o"):
    with Path(folder, "results.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["file"]: row for row in csv.DictReader(file)}


def test_the_table_ranks_every_file_and_says_why_one_failed(predict, run, capsys):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[0x9003] = "2026:05:01 04:30:59"
    exif.get_ifd(ExifTags.IFD.GPSInfo).update({1: "S", 2: (33, 30, 36), 3: "E", 4: (18, 15, 0)})
    Image.open("in/a.png").save("in/trap.jpg", exif=exif)
    Path("in/bad.jpg").write_text("no picture")
    assert "1 not done" in refusal(capsys, *predict)
    rows = table()
    assert Path("o/results.csv").read_bytes().startswith(b"\xef\xbb\xbffile,score,objects,")
    assert set(rows) == {
        "a.png",
        "b.png",
        "site/c.png",
        "site/é.png",
        "'=1+1.png",
        "trap.jpg",
        "bad.jpg",
    }
    *good, bad = rows.values()
    assert (bad["score"], "not a picture" in bad["error"]) == ("", True)
    assert (scores := [float(row["score"]) for row in good]) == sorted(scores, reverse=True)
    place = [rows["trap.jpg"][key] for key in ("time", "latitude", "longitude")]
    assert place == ["2026-05-01 04:30:59", "-33.51", "18.25"]
    result = run.in_torch()("in/b.png")
    cells = [
        float(rows["b.png"][key])
        for key in ("score", "objects", "x", "y", "width", "height", "area")
    ]
    largest = result.objects[0]
    assert cells == [result.score, len(result.objects), *largest["box"], largest["area"]]


def test_previews_are_small_and_empty_photos_can_go_without_files(predict, capsys):
    Image.open("in/a.png").resize((3300, 2430)).save("in/a.png", compress_level=1)
    cisnet(*predict, "--previews")
    assert Image.open("o/a.preview.jpg").size == (1600, 1178)
    assert "Something is in 5 of 5 files" in capsys.readouterr().out
    cisnet(*predict, "--previews", "--skip-empty", "--threshold", 1)
    assert "in 0 of 5 files" in capsys.readouterr().out
    assert [path.name for path in Path("o").rglob("*.*g")] == []


def test_each_format_reads_back_as_the_mask(predict):
    cisnet(*predict, "--masks", "--format", "coco", "labelme", "yolo", "megadetector")
    for labels in ("o/coco.json", "o/labelme", "o/yolo/labels"):
        pairs = pair_up(Source(Path("in"), Path(labels))).checked()
        assert len(pairs) == 5
        for pair in pairs:
            ours, theirs = read_map(f"o/{pair.name}.mask.png") > 0, pair.read_mask()
            assert (ours & theirs).sum() >= 0.98 * (ours | theirs).sum() > 0
    photo = json.loads(Path("o/labelme/site/c.json").read_text())["imagePath"]
    assert Path("o/labelme/site", photo).samefile("in/site/c.png")
    coco = COCO("o/coco.json")
    for x in coco.anns.values():
        assert coco.annToMask(x).sum() == pytest.approx(x["area"], rel=0.02)
    batch = json.loads(Path("o/megadetector.json").read_text())
    row, found = table()["b.png"], next(x for x in batch["images"] if x["file"] == "b.png")
    box = np.multiply(found["detections"][0]["bbox"], [110, 81] * 2)
    assert box == pytest.approx([int(row[key]) for key in ("x", "y", "width", "height")], abs=1e-3)


def test_a_second_run_does_only_what_is_missing_or_changed(predict, run, read):
    cisnet(*predict, "--masks")
    first, _ = table(), read()
    Path("o/results.csv").unlink()
    Path("o/a.mask.png").write_text("corrected by its owner")
    cisnet(*predict, "--masks", "--format", "megadetector")
    assert (read(), table()) == ([], first)

    Path("o/b.png").unlink()
    Path("in/=1+1.png").unlink()
    shutil.copy("in/a.png", "in/site/c.png")
    shutil.copy("in/a.png", "in/new.png")
    cisnet(*predict)
    assert read() == ["b", "c", "new"]
    assert set(table()) == {"a.png", "b.png", "new.png", "site/c.png", "site/é.png"}
    assert table()["site/c.png"]["area"] == first["a.png"]["area"]

    for more in (["--json"], ["--threshold", 0.4], ["--threshold", 0.4, "--search", "normal"]):
        cisnet(*predict, *more)
        assert len(read()) == 5
    cisnet(*predict[:-1], run.checkpoint.replace("epoch_5", "epoch_4"), *more)
    assert len(read()) == 5


def test_a_file_of_the_users_costs_no_row(predict, capsys):
    cisnet(*predict, "--masks")
    first = table()
    Path("o/a.mask.png").write_text("corrected by its owner")
    assert "a.mask.png is there" in refusal(capsys, *predict, "--masks", "--json")
    assert table()["a.png"]["area"] == first["a.png"]["area"]
    cisnet(*predict, "--masks")
    assert table() == first


def test_another_card_joins_the_table_unless_its_settings_differ(predict, capsys):
    cisnet(*predict)
    Path("in").rename("unplugged")
    shutil.copy("unplugged/a.png", "second.png")
    cisnet("predict", "second.png", *predict[2:])
    assert len(table()) == 6
    cisnet("predict", "second.png", *predict[2:], "--threshold", 0.4)
    assert list(table()) == ["second.png"]
    assert "leaves out 5" in capsys.readouterr().out


def test_a_killed_job_goes_on(predict, read):
    cisnet(*predict)
    whole, journal, _ = table(), Path("o/.cisnet-results/0.jsonl"), read()
    journal.write_bytes(journal.read_bytes()[:-30])
    Path("o/.cisnet-results/0.working").touch()
    cisnet(*predict)
    assert (len(read()), table()) == (1, whole)


def test_two_ranks_give_the_table_of_one_process(predict, capsys):
    Path("in/bad.jpg").write_text("no picture")
    refusal(capsys, *predict, "--format", "coco", "--threads", 1)
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--nproc-per-node=2"]
    command = [*torchrun, "-m", "cisnet_mmseg", *predict, "--format", "coco", "--out", "two"]
    done = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | dict(OMP_NUM_THREADS="1")
    )
    assert "1 not done" in done.stderr
    for name in ("results.csv", "coco.json"):
        assert Path("two", name).read_bytes() == Path("o", name).read_bytes()
    counts = [len(x.read_text().split("\n\n")) for x in Path("two/.cisnet-results").glob("*.jsonl")]
    assert counts == [3, 3]


def test_only_srun_makes_slurms_tasks_ranks(monkeypatch):
    monkeypatch.setenv("SLURM_PROCID", "1")
    monkeypatch.setenv("SLURM_NTASKS", "4")
    assert Rank.of_process() == (0, 1)
    monkeypatch.setenv("SLURM_STEP_NUM_TASKS", "4")
    assert Rank.of_process() == (1, 4)


def test_a_video_gets_every_kind_of_output(predict, run, capsys):
    rgb = read_image(run.photos[0])[:80]
    make_video("clips/a.mp4", [np.roll(rgb, i // 2, axis=1) for i in range(20)], sound=("aac", 0.8))
    flags = ["--masks", "--json", "--format", "coco", "labelme", "yolo", "megadetector"]
    command = ["predict", "clips", *predict[2:], *flags]
    cisnet(*command)
    _, frames, sound = probe("o/a.overlay.mp4")
    assert (len(frames), sound is None) == (20, False)
    mask = read_map("o/a.frames/000019.mask.png") > 0
    change = frames[19].to_ndarray(format="rgb24").astype(int) - read_image("o/a.frames/000019.jpg")
    assert change[..., 0][mask].mean() > 20 > 2 * np.abs(change[~mask]).mean()
    ids = [json.loads(x.read_text())["objects"][0]["id"] for x in Path("o/a.frames").glob("*.json")]
    assert ids == ids[:1] * 20
    assert table()["a.mp4"]["seen"] == "0.00 to 0.80 s"
    assert (
        len(COCO("o/coco.json").imgs) == len(list(Path("o/yolo/labels/a.frames").iterdir())) == 20
    )

    cisnet(*command, "--every", 0.4)
    (video,) = json.loads(Path("o/megadetector.json").read_text())["images"]
    assert (video["frame_rate"], video["frames_processed"]) == (25, [0, 10])
    assert sorted(x.name for x in Path("o").rglob("*.mask.png")) == [
        "000000.mask.png",
        "000010.mask.png",
    ]


def test_a_damaged_video_has_its_row_and_its_error(predict, run, capsys):
    path = make_video("a.avi", [read_image(run.photos[0])[:80]] * 20, codec="mjpeg")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    for _ in range(2):
        assert "good frames" in refusal(capsys, "predict", path, *predict[2:])
    assert float(table()["a.avi"]["score"]) > 0
    assert 3 < len(probe("o/a.overlay.mp4")[1]) < 11


def test_sightings_close_in_time_are_one_span():
    frames = [
        dict(objects=[1] * int(x), time=i / 4, end=i / 4 + 0.25) for i, x in enumerate("0110100011")
    ]
    assert Record("a", frames=frames, facts=dict(frame_rate=4)).spans() == [[0.25, 1.25], [2, 2.5]]
