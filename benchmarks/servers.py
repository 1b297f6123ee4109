"""Times the review page's requests on small and large surveys, and `cisnet serve` under load.

python -m benchmarks.servers PHOTOS
"""

import argparse
import os
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from PIL import Image

from cisnet_mmseg.jobs.journal import Journal
from cisnet_mmseg.jobs.records import Record
from cisnet_mmseg.reports.text import align
from tests.servers import command, until

from .timing import describe_machine


def timed(step, *args):
    start = time.perf_counter()
    result = step(*args)
    return result, time.perf_counter() - start


def reviewing(work: Path):
    return command("review", work / "photos", "--out", work / "out", "--no-browser")


def time_viewer(files: list[Path], size: tuple[int, int], work: Path) -> dict[str, float]:
    (work / "photos").mkdir(parents=True)
    for file in files[:7]:
        Image.open(file).resize(size).save(work / "photos" / file.name, quality=92)
    times = defaultdict(list)
    with reviewing(work) as (_, ask):
        survey = until(lambda: (x := ask.ok("/api/survey"))["state"] == "done" and x)
        for row in (row for row in survey["rows"] if row["box"]):
            path, (x, y, width, height) = f"/api/items/{row['id']}", row["box"]
            point = [(x + width / 2) * size[0], (y + height / 2) * size[1]]
            for name, end, body in [
                ("Thumbnail", "/thumbnail", None),
                ("Photo", "/image", None),
                ("Mask", "", None),
                ("Accept", "", dict(action="accept")),
                ("Backbone", "/prepare", {}),
                ("Click, saved", "", dict(action="click", points=[point], positive=False)),
            ]:
                body = body and body | dict(revision=ask.ok(path)["revision"])
                answer, seconds = timed(ask, path + end, body)
                assert answer.status == 200
                times[name].append(1000 * seconds)
    return {name: median(values) for name, values in times.items()}


def time_survey(file: Path, work: Path, count: int = 20_000) -> None:
    (work / "photos").mkdir(parents=True)
    Image.open(file).save(first := work / "first.jpg")
    journal, stamp = Journal(work / "out"), f"{first.stat().st_size} {first.stat().st_mtime_ns}"
    for i in range(count):
        os.link(first, work / f"photos/{i}.jpg")
        frames, facts = [dict(score=0.1, objects=[])], dict(width=4000, height=3000)
        journal.add(Record(f"{i}.jpg", stamp=stamp, frames=frames, facts=facts))
    start = time.perf_counter()
    with reviewing(work) as (_, ask):
        survey = until(lambda: (x := ask.ok("/api/survey"))["rows"] and x)
        print(f"{count:,} empty photos: listed {time.perf_counter() - start:.1f} s after the start")
        poll = timed(ask.ok, f"/api/survey?since={survey['version']}&of={survey['run']}")[1]
        export = timed(ask.ok, "/api/export", ["coco", "megadetector"])[1]
        print(f"  a poll takes {1000 * poll:.0f} ms, and an export {export:.1f} s")


def time_service(files: list[Path]) -> None:
    contents = [file.read_bytes() for file in files[:48]]
    with command("serve") as (_, ask), ThreadPoolExecutor(16) as pool:

        def post(content: bytes) -> dict:
            return ask.ok("/predict", content)

        alone, serial = timed(list, map(post, contents))
        together, parallel = timed(lambda: list(pool.map(post, contents)))
    print(f"serve: {len(alone) / serial:.1f} images a second for one client, ", end="")
    print(f"and {len(alone) / parallel:.1f} for 16, with the same results: {alone == together}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of JPEG photos of animals")
    files = sorted(parser.parse_args().photos.glob("*.jpg"))
    describe_machine("torch", "fastapi")
    with tempfile.TemporaryDirectory() as name:
        sizes = (1024, 768), (4000, 3000)
        found = {size: time_viewer(files, size, Path(name, str(size[0]))) for size in sizes}
        rows = [[str(size), *(f"{x:.0f}" for x in row.values())] for size, row in found.items()]
        print(align([["Median ms", *found[sizes[0]]], *rows], left=1))
        time_survey(files[0], Path(name, "many"))
    time_service(files)


if __name__ == "__main__":
    main()
