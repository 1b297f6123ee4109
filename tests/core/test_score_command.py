import csv
import json
import shutil
from html.parser import HTMLParser
from pathlib import Path

import cv2
import numpy as np
import pytest

from benchmarks.reference import Reference
from cisnet_mmseg.cli.main import main

from .files import SHAPE, blob, photo, save

NAMES = [f"camourflage_{i:05}" for i in range(6)]


def write_maps(folder, noise=40, names=NAMES):
    rng = np.random.default_rng(noise)
    for name in names:
        pred = cv2.GaussianBlur(blob() * 200.0, (0, 0), 2) + rng.normal(20, noise, SHAPE)
        save(Path(folder, f"{name}.png"), pred.clip(0, 255).astype(np.uint8))


@pytest.fixture(autouse=True)
def data():
    for name in NAMES:
        save(f"data/CAMO/Images/Test/{name}.jpg", photo())
        save(f"data/CAMO/GT/{name}.png", blob())
    write_maps("maps/good/CAMO", 5)
    write_maps("maps/poor/CAMO", 60)


def score(*args):
    assert main(["score", *map(str, args), "--json", "out.json"]) == 0
    return json.loads(Path("out.json").read_text())


def refusal(capsys, *args):
    assert main(["score", *args, "--json", "refused.json"]) == 1
    assert not Path("refused.json").exists()
    return capsys.readouterr().err


def test_a_tree_equals_the_reference_and_leaves_the_inputs_alone():
    before = {p: p.read_bytes() for p in Path().rglob("*.*g")}
    scores = score("maps", "data", "--report", "report")
    assert list(scores) == ["good", "poor"]
    for method in scores:
        reference = Reference()
        for name in NAMES:
            reference.step_files(f"maps/{method}/CAMO/{name}.png", f"data/CAMO/GT/{name}.png")
        assert scores[method] == {"CAMO": pytest.approx(reference.results()[0], abs=1e-7)}
    assert before == {p: p.read_bytes() for p in Path().rglob("*.*g")}


def test_every_way_to_name_the_same_maps():
    expected = score("maps", "data")["good"]["CAMO"]
    shutil.copytree("data/CAMO/GT", "masks_only/TestDataset/CAMO/GT")
    shutil.copytree("data/CAMO/GT", "flat/CAMO")
    for preds, masks in [
        ("maps/good", "data"),
        ("maps/good/CAMO", "data"),
        ("maps/good/CAMO", "data/CAMO"),
        ("maps/good/CAMO", "data/CAMO/GT"),
        ("maps/good", "masks_only"),
        ("maps/good", "flat"),
    ]:
        (sets,) = score(preds, masks).values()
        assert list(sets.values()) == [expected], (preds, masks)


def test_several_methods_against_one_folder_of_masks():
    for method in ("good", "poor"):
        shutil.copytree(f"maps/{method}/CAMO", f"methods/{method}")
    assert score("methods", "data/CAMO/GT") == score("maps", "data")


def test_folders_with_sub_folders():
    for part in ("a", "b"):
        shutil.copytree("data/CAMO/GT", f"own/masks/{part}")
        shutil.copytree("maps/good/CAMO", f"nested/{part}")
    assert score("nested", "own/masks")["nested"]["own"] == pytest.approx(
        score("maps", "data")["good"]["CAMO"]
    )


def test_a_data_root_needs_only_the_test_split_but_two_folders_need_every_mask(capsys):
    save("data/CAMO/Images/Train/camourflage_00099.jpg", photo())
    save("data/CAMO/GT/camourflage_00099.png", blob())
    expected = score("maps", "data")["good"]["CAMO"]
    message = refusal(capsys, "maps/good/CAMO", "data/CAMO/GT")
    assert "camourflage_00099.png" in message
    assert "--subset" in message
    assert score("maps/good/CAMO", "data/CAMO/GT", "--subset")["good"]["CAMO"] == expected
    assert "6 maps of 7 masks" in capsys.readouterr().out


def test_a_set_without_masks_is_an_error_unless_left_out(capsys):
    expected = score("maps", "data")
    write_maps("maps/good/NC4K")
    assert "--sets" in refusal(capsys, "maps", "data")
    assert score("maps", "data", "--sets", "camo") == expected


def test_a_subset_is_the_same_for_every_method():
    Path(f"maps/poor/CAMO/{NAMES[0]}.png").unlink()
    score("maps", "data", "--subset", "--csv", "images.csv")
    rows = list(csv.DictReader(Path("images.csv").read_text().splitlines()))
    assert [row["image"] for row in rows] == NAMES[1:] * 2


def test_all_unreadable_maps_are_listed(capsys):
    Path(f"maps/good/CAMO/{NAMES[1]}.png").write_bytes(b"")
    save(f"maps/poor/CAMO/{NAMES[2]}.png", blob().T)
    save(f"maps/poor/CAMO/{NAMES[3]}.png", photo())
    message = refusal(capsys, "maps", "data")
    assert all(name in message for name in NAMES[1:4])


def test_maps_of_another_size_are_resized_and_counted(capsys):
    path = f"maps/good/CAMO/{NAMES[0]}.png"
    small = cv2.resize(cv2.imread(path, 0), (32, 32))
    save(path, cv2.resize(small, SHAPE[::-1]))
    expected = score("maps", "data")
    save(path, small)
    assert score("maps", "data") == expected
    assert "good on CAMO: 1 maps resized" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["nowhere", "data"], "nowhere is not a folder"),
        (["maps", "data", "--baseline", "x"], "good, poor"),
        (["maps", "data", "--measures", "E"], "meanE"),
        (["maps", "data", "--csv", f"data/CAMO/GT/{NAMES[0]}.png"], "picture"),
        (["maps", "data", "--csv", "refused.json"], "Two outputs"),
        (["maps", "data/CAMO/Images"], "CAMO/{Images/Test,GT}"),
    ],
)
def test_mistakes_get_a_remedy(capsys, args, message):
    assert message in refusal(capsys, *args)


def test_the_best_values_are_marked_and_the_difference_is_paired(capsys):
    scores = score("maps", "data", "--report", "report")
    assert "poor - good" in capsys.readouterr().out
    best = [f"{scores['good']['CAMO'][key]:.3f}" for key in ("S", "meanE", "wF", "MAE")]
    good, poor = Path("report/table.md").read_text().splitlines()[2:]
    assert good == "| good | " + " | ".join(f"**{value}**" for value in best) + " |"
    assert "*" not in poor
    assert (
        " & ".join(rf"\textbf{{{value}}}" for value in best) in Path("report/table.tex").read_text()
    )
    rows = csv.DictReader(Path("report/intervals.csv").read_text().splitlines())
    gap = next(row for row in rows if row["minus"] == "good" and row["measure"] == "S")
    assert float(gap["low"]) < float(gap["value"]) < float(gap["high"]) < 0


def test_names_stay_text_in_every_format():
    method, image = r"=1+1 <script>&\input{x}_%|", '@SUM("a,b")<img src=x>'
    save(f"odd/<b>set/GT/{image}.png", blob())
    write_maps(f"tree/{method}/<b>set", names=[image])
    assert list(score("tree", "odd", "--report", "report")) == [method]

    row = list(csv.reader(Path("report/per_image.csv").read_text().splitlines()))[1]
    assert row[:3] == ["'" + method, "<b>set", "'" + image]
    latex = r"=1+1 \textless{}script\textgreater{}\&\textbackslash{}input\{x\}\_\%\textbar{}"
    assert latex in Path("report/table.tex").read_text()
    assert r"\<script\>\&\\input{x}\_%\|" in Path("report/table.md").read_text()

    tags, text = [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attrs: tags.append((tag, dict(attrs)))
    parser.handle_data = text.append
    parser.feed(Path("report/report.html").read_text())
    assert not {"script", "b", "link"} & {tag for tag, _ in tags}
    assert [attrs["src"][:5] for tag, attrs in tags if tag == "img"] == ["data:"]
    assert all(name in "".join(text) for name in (method, image, "<b>set"))


def test_the_matlab_toolboxs_values(real_data):
    (sets,) = score(real_data / "maps/SINet/preds", real_data / "maps/SINet/masks").values()
    published = dict(S=0.960, wF=0.956, MAE=0.023, adpE=0.983, meanE=0.972, maxE=0.985)
    published |= dict(adpF=0.978, meanF=0.960, maxF=0.982)
    assert {key: round(sets["SINet"][key], 3) for key in published} == published


def test_the_reference_values_on_camo(real_data):
    scores = score(real_data / "maps/AINet/CAMO", real_data / "CAMO/GT", "--subset")["AINet"][
        "CAMO"
    ]
    known = dict(S=0.83804, MAE=0.05668, adpE=0.91036, meanE=0.90803, maxE=0.91156, maxF=0.825)
    assert {key: round(scores[key], 5) for key in known} == known
