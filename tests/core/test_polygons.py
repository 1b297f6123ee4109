"""COCO, LabelMe and YOLO labels."""

import base64
import copy
import json
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from pycocotools import mask as coco

from cisnet_mmseg.cli.main import main
from cisnet_mmseg.data.labels import labelme
from cisnet_mmseg.data.labels.runs import coco_union
from cisnet_mmseg.data.options import DataOptions
from cisnet_mmseg.data.pairing import pair_up
from cisnet_mmseg.data.pairs import Source
from cisnet_mmseg.errors import InputError
from cisnet_mmseg.io.masks import read_mask

from .files import SHAPE, blob, photo, save

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:::pycocotools.mask")

H, W = SHAPE
FISH = np.array([(8, 8), (32, 8), (32, 24), (16, 24), (16, 32), (8, 32)])  # the outline of blob()
CRAB = np.array([(40, 4), (52, 4), (52, 12), (40, 12)])
BOTH = blob()
BOTH[4:12, 40:52] = True
SCENES = {"a": [("fish", FISH), ("crab", CRAB)], "b": [("fish", FISH)], "c": []}
CLASSES = ["fish", "crab"]


def write(path, content):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def coco_file(segmentation=lambda points: [points.ravel().tolist()], folder=""):
    return dict(
        images=[
            dict(id=i, file_name=f"{folder}{n}.jpg", width=W, height=H)
            for i, n in enumerate(SCENES)
        ],
        categories=[dict(id=i, name=name) for i, name in enumerate(CLASSES)],
        annotations=[
            dict(image_id=i, category_id=CLASSES.index(name), segmentation=segmentation(points))
            for i, objects in enumerate(SCENES.values())
            for name, points in objects
        ],
    )


def compressed(points):
    (rle,) = coco.frPyObjects([points.ravel().tolist()], H, W)
    return dict(rle, counts=rle["counts"].decode())


def run_lengths(mask):
    flat = np.r_[False, mask.T.ravel()]
    return np.diff(np.r_[0, np.flatnonzero(np.diff(flat)), mask.size]).tolist()


def plain_runs(points):
    return dict(size=[H, W], counts=run_lengths(blob() if points is FISH else BOTH & ~blob()))


def labelme_file(objects):
    # LabelMe fills the outline's own pixels, where the others take points for pixels' corners.
    inner = [(name, points - (points > points.min(axis=0))) for name, points in objects]
    shapes = [dict(label=n, points=p.tolist(), shape_type="polygon") for n, p in inner]
    return dict(shapes=shapes, imagePath="..\\x.jpg", imageData=None, imageHeight=H, imageWidth=W)


def write_labelme(folder):
    for name, objects in SCENES.items():
        write(f"{folder}/{name}.json", labelme_file(objects))
    return folder


def write_yolo(folder):
    write(f"{folder}/classes.txt", "\n".join(CLASSES))
    for name in "ab":
        rows = [[CLASSES.index(n), *(points / (W, H)).ravel()] for n, points in SCENES[name]]
        write(f"{folder}/{name}.txt", "\r\n".join(" ".join(map(str, row)) for row in rows))
    return folder


FORMATS = {
    "coco": lambda: write("coco.json", coco_file()),
    "coco with folders": lambda: write("coco.json", coco_file(folder="C:\\export\\JPEGImages\\")),
    "coco compressed": lambda: write("coco.json", coco_file(compressed)),
    "coco runs": lambda: write("coco.json", coco_file(plain_runs)),
    "coco beside": lambda: Path(write("images/_annotations.coco.json", coco_file())).parent,
    "labelme": lambda: write_labelme("labels"),
    "labelme beside": lambda: write_labelme("images"),
    "yolo": lambda: write_yolo("labels"),
    "yolo beside": lambda: write_yolo("images"),
}


@pytest.fixture(autouse=True)
def _photos():
    for seed, name in enumerate(SCENES):
        save(f"images/{name}.jpg", photo(seed))


def labels(masks, images="images", **options):
    source = Source(Path(images), Path(masks), options=DataOptions(**options).labels)
    return {pair.name: pair.read_labels() for pair in pair_up(source).checked()}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_labels(name):
    masks = FORMATS[name]()
    np.testing.assert_equal(labels(masks), dict(a=BOTH, b=blob(), c=0 * BOTH))
    crabs = dict(a=BOTH & ~blob(), b=0 * BOTH, c=0 * BOTH)
    np.testing.assert_equal(labels(masks, classes=["Crab "]), crabs)
    with pytest.raises(InputError, match=r"(?s)no class 'crabs'.*'crab'.*'fish'"):
        labels(masks, classes=["crabs"])


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_is_scored_and_checked(name, capsys):
    masks = str(FORMATS[name]())
    for image, mask in dict(a=BOTH, b=blob(), c=blob(), d=0 * BOTH > 0).items():
        save(f"maps/{image}.png", mask)
    save("nothing/d.jpg", photo(9))
    assert main(["score", "maps", masks, "--empty", "nothing", "--json", "s.json"]) == 0
    (scores,) = json.loads(Path("s.json").read_text())["maps"].values()
    assert scores["MAE"] == pytest.approx(blob().mean() / 4)
    assert main(["check-data", "--images", "images", "--masks", masks, "--holdout", "0"]) == 0
    assert "Images with no object: 1" in capsys.readouterr().out


def test_boxes_are_no_masks():
    write("yolo/a.txt", "0 0.5 0.5 0.2 0.2")
    for name in SCENES:
        box = dict(label="fish", points=[[1, 2], [9, 9]], shape_type="rectangle")
        write(f"labelme/{name}.json", dict(shapes=[box]))
    for masks in ("yolo", "labelme", write("coco.json", coco_file(lambda points: []))):
        with pytest.raises(InputError, match="only boxes"):
            labels(masks)
    write("coco.json", coco_file(lambda p: [p.ravel().tolist()] if p is FISH else []))
    with pytest.raises(InputError, match=r"a\.jpg.*bare box for 'crab'"):
        labels("coco.json")
    np.testing.assert_array_equal(labels("coco.json", classes=["fish"])["a"], blob())


def test_what_an_image_without_labels_is():
    save("images/d.jpg", photo())
    assert list(labels(write("coco.json", coco_file()))) == ["a", "b", "c"]
    assert not labels(write_yolo("yolo"))["d"].any()
    Path("yolo/b.txt").rename("yolo/B2.txt")
    for masks in ("yolo", write_labelme("labelme")):
        with pytest.raises(InputError, match=r"(?s)no labels.*(--empty|B2\.txt).*d\.jpg"):
            labels(masks)


def test_a_yolo_data_set_as_it_is_exported():
    shutil.copytree("images", "set/images/train")
    Path(write_yolo("set/labels/train"), "classes.txt").unlink()
    write("set/data.yaml", "names:\n  0: fish\n  1: no\n")
    for images, masks in (("set/images/train", "set/labels/train"), ("set", "set")):
        first = next(iter(labels(masks, images, classes=["no"]).values()))
        np.testing.assert_array_equal(first, BOTH & ~blob())


def test_labelmes_other_shapes():
    patch = base64.b64encode(cv2.imencode(".png", np.eye(4, dtype=np.uint8))[1]).decode()
    shapes = [
        dict(label="a", shape_type="rectangle", points=[[20, 20], [2, 2]]),
        dict(label="__ignore__", shape_type="rectangle", points=[[2, 2], [5, 20]]),
        dict(label="_background_", shape_type="rectangle", points=[[18, 2], [20, 20]]),
        dict(label="a", shape_type="circle", points=[[40, 12], [46, 20]]),
        dict(label="a", shape_type="mask", points=[[3, 30], [6, 33]], mask=patch),
    ]
    write_labelme("labels")
    write("labels/a.json", dict(shapes=shapes))
    found = labels("labels")["a"]
    expected = np.zeros((H, 28), np.uint8)
    expected[2:21, 2:18], expected[2:21, 2:6], expected[30:34, 3:7] = 1, 255, np.eye(4)
    np.testing.assert_array_equal(found[:, :28], expected)
    assert found[:, 28:].sum() == pytest.approx(np.pi * 10.5**2, rel=0.03)


def test_polygons_lie_on_the_image_as_displayed():
    for name in SCENES:
        save(f"images/{name}.jpg", np.rot90(photo()).copy(), orientation=6)
    for name in ("coco", "labelme", "yolo"):
        shutil.rmtree("labels", ignore_errors=True)
        np.testing.assert_array_equal(labels(FORMATS[name]())["a"], BOTH)


@pytest.mark.parametrize("seed", range(10))
def test_run_lengths_give_their_mask(seed):
    rng = np.random.default_rng(seed)
    masks = rng.random((3, 30, 70)) < rng.choice([0, 0.01, 0.5, 1], (3, 1, 1))
    packed = coco.encode(np.asfortranarray(masks[0].view(np.uint8)))["counts"]
    padded = [n for length in run_lengths(masks[2]) for n in (length, 0, 0)]
    runs = [packed, tuple(run_lengths(masks[1])), tuple(padded)]
    np.testing.assert_array_equal(coco_union([], runs, (30, 70)), masks.any(axis=0))


@pytest.mark.parametrize(
    ("image", "segmentation", "message"),
    [
        (dict(width=10**6, height=10**6), [[0, 0, 9, 0, 9, 9]], "250 megapixels"),
        ({}, [[0, 0, 1e12, 0, 9, 9]], "far outside"),
        ({}, [[0, 0, 9, 9] * 100_001], "200,000 points"),
        ({}, [[0, 0, 9, 0, 9, 9]] * 10_001, "10,000 shapes"),
        ({}, [[0, 0, 100, 9] * 60_000], "pixels in length"),
        ({}, dict(size=[H, W], counts=[5, 10**9]), "does not fill"),
        ({}, dict(size=[H, W], counts="5o"), "damaged"),
        ({}, dict(size=[W, H], counts=[H * W]), "another size"),
    ],
)
def test_past_a_limit_is_refused(image, segmentation, message):
    content = coco_file()
    content["images"][0].update(image)
    content["annotations"][0]["segmentation"] = segmentation
    with pytest.raises(InputError, match=f"coco.json.*{message}"):
        labels(write("coco.json", content))


@pytest.mark.parametrize("folder", ["labels", "images"])
def test_a_file_past_the_limit_is_not_read(folder):
    with Path(write_labelme(folder), "b.json").open("r+b") as file:
        file.truncate(labelme.MOST_BYTES + 1)
    with pytest.raises(InputError, match=r"b\.json is past the limit"):
        labels(folder)


ODD = [None, True, -1, 0, 1.5, 1e308, 10**30, float("nan"), "", "x", [], [[]], [1], {}, [[1, 2]]]


def mutated(content, rng):
    content = part = copy.deepcopy(content)
    while True:
        key = (
            list(part)[rng.integers(len(part))]
            if isinstance(part, dict)
            else rng.integers(len(part))
        )
        if not (isinstance(part[key], dict | list) and part[key] and rng.random() < 0.85):
            break
        part = part[key]
    if rng.random() < 0.2:
        del part[key]
    else:
        part[key] = ODD[rng.integers(len(ODD))]
    return content


@pytest.mark.parametrize("name", ["coco", "coco compressed", "coco runs", "labelme", "yolo"])
def test_damaged_files_are_read_or_refused_by_name(name):
    rng, masks, refused = np.random.default_rng(0), Path(FORMATS[name]()), 0
    path = masks if masks.is_file() else min(masks.glob("a.*"))
    whole = path.read_bytes()
    for turn in range(150):
        if turn % 3 and path.suffix == ".json":
            write(path, mutated(json.loads(whole), rng))
        else:
            damaged = np.frombuffer(whole, np.uint8)[: rng.integers(1, 3 * len(whole))].copy()
            damaged[rng.integers(len(damaged), size=2)] = rng.choice(list(b"09.-e ,\n[o\xff"), 2)
            damaged.tofile(path)
        try:
            assert all(set(np.unique(found)) <= {0, 1} for found in labels(masks).values())
        except InputError as error:
            assert masks.name in str(error)
            refused += 1
    assert 30 < refused < 150


def test_real_exports_agree(real_data):
    root = real_data / "labels/labelme"
    drawn, exported = (labels(root / m, root / "annotated") for m in ("annotated", "coco.json"))
    assert len(drawn) == 3
    for name, found in drawn.items():
        voc = read_mask(root / f"voc/{name}.png")
        assert (found != voc).mean() < 0.002
        assert ((exported[name] == 1) != (voc == 1)).mean() < 0.02
    content = json.loads((real_data / "labels/coco/rle.json").read_text())
    found = labels(real_data / "labels/coco/rle.json", real_data / "labels/coco/images")
    assert sum(x.sum() for x in found.values()) == sum(a["area"] for a in content["annotations"])
