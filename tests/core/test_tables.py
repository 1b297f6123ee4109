"""Seeds, parts, quoted rows, costs, LaTeX and figures."""

import csv
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from cisnet_mmseg.cli.main import main
from cisnet_mmseg.metrics import measure
from cisnet_mmseg.scoring.means import mean_of_runs

from .files import blob, pairs, photo, save
from .test_bootstrap import tally
from .test_score_command import NAMES, data, refusal, score, write_maps  # noqa: F401


def table():
    lines = Path("report/table.md").read_text().splitlines()
    rows = [line[2:-2].split(" | ") for line in lines[2:] if line.startswith("|")]
    return {name: cells for name, *cells in rows}


def test_seeds_make_one_row_with_their_mean_and_deviation(capsys):
    alone = []
    for seed, noise in enumerate((10, 30, 50)):
        write_maps(f"maps/mine/seed{seed}/CAMO", noise)
        alone.append(score(f"maps/mine/seed{seed}", "data")[f"seed{seed}"]["CAMO"]["S"])
    scores = score("maps", "data", "--report", "report")["mine"]["CAMO"]
    assert [x["S"] for x in scores["seeds"]] == alone
    assert scores["S"] == pytest.approx(np.mean(alone))
    assert table()["mine"][0] == f"*{np.mean(alone):.3f}* ± {np.std(alone, ddof=1):.3f}"
    assert list(score("maps/mine", "data")) == ["mine"]
    write_maps("maps/mine/CAMO")
    assert "Move it into a seed's folder" in refusal(capsys, "maps", "data")


def test_equal_methods_are_seldom_told_apart_once_their_seeds_count():
    rng, trials = np.random.default_rng(0), 400
    base = tally([measure((blob() + rng.normal(0, 0.3, blob().shape)).clip(0, 1), blob())] * 4)

    def runs():
        lucks = rng.normal(0, 0.01, 3)
        return [
            replace(base, per_image=base.per_image + x, resampled=base.resampled + x) for x in lucks
        ]

    def differ(a, b):
        _, low, high = a.difference(b, "S")
        return low > 0 or high < 0

    assert differ(runs()[0], runs()[0])
    wrong = sum(differ(mean_of_runs(runs(), "a"), mean_of_runs(runs(), "b")) for _ in range(trials))
    assert 0 < wrong < 0.06 * trials


def test_cod10k_by_class(capsys):
    names = [f"COD10K-CAM-{x}" for x in ("1-Aquatic-3-Crab-1", "1-Aquatic-4-Fish-2")]
    names.append("COD10K-CAM-3-Flying-61-Katydid-3")
    pairs("cod/COD10K/Test/Image", "cod/COD10K/Test/GT_Object", names)
    write_maps("tree/m/COD10K", names=names)
    sets = score("tree", "cod", "--by", "superclass")["m"]
    assert list(sets) == ["COD10K", "COD10K/Aquatic", "COD10K/Flying"]
    assert 3 * sets["COD10K"]["S"] == pytest.approx(
        2 * sets["COD10K/Aquatic"]["S"] + sets["COD10K/Flying"]["S"]
    )
    assert "COD10K/Aquatic/Crab" in score("tree", "cod", "--by", "class")["m"]
    assert "COD10K's names" in refusal(capsys, "maps", "data", "--by", "class")


def test_each_video_counts_once_in_the_overall_row():
    for video, count, noise in (("long", 5, 5), ("short", 1, 70)):
        pairs(f"videos/{video}/Imgs", f"videos/{video}/GT", NAMES[:count])
        write_maps(f"tree/m/{video}", noise, NAMES[:count])
    sets = score("tree", "videos", "--by", "video", "--report", "report", "--figures", "f")["m"]
    assert sets["Overall"]["S"] == pytest.approx((sets["long"]["S"] + sets["short"]["S"]) / 2)


def test_quoted_rows_are_marked_ordered_and_kept_out_of_the_measured_files():
    Path("q.csv").write_text('Method,set,s,MAE,source\nTheirs,camo,.999,-,"Doe, 2030"\n')
    Path("c.csv").write_text("method,parameters,macs\ngood,25e6,3200000000\n")
    flags = ["--quote", "q.csv", "hitnet", "--order", "poor", "Theirs", "--cost", "c.csv"]
    for _ in range(2):  # the second run knows the table for its own
        scores = score("maps", "data", *flags, "--report", "report", "--markdown", "t.md")
    assert list(scores) == ["poor", "good"]
    rows = table()
    assert list(rows) == ["poor", "Theirs†", "HitNet†", "good"]
    assert rows["Theirs†"][4:] == ["**0.999**", "-", "-", "-"]
    assert rows["good"][:4] == ["25.0", "-", "3.20", "-"]
    for name in ("table.md", "table.tex", "report.html"):
        assert "quoted from Doe, 2030" in Path("report", name).read_text()
    rows = csv.DictReader(Path("report/intervals.csv").read_text().splitlines())
    assert {row["method"] for row in rows} == {"poor", "good"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("method,set,S\nA,CAMO,.8", "needs method, set, source"),
        ("method;set;S;source\nA;CAMO;0,8;x", "commas between"),
        ("method,set,S,source\nA,CAMO,84.6,x", "line 2: it needs figures from 0 to 1"),
        ('method,set,S,source\nA,CAMO,"0,8",x', "decimal point"),
        ("method,set,S,source\nA,CAMO,.8,Doe, 2030", "inside quotes"),
        ("method,set,S,source\nA,CAMO,.8,x\nA,camo,.7,x", "line 3"),
    ],
)
def test_a_bad_file_of_quotes_gets_its_remedy(text, message, capsys):
    Path("q.csv").write_text(text)
    assert message in refusal(capsys, "maps", "data", "--quote", "q.csv")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles_whatever_the_names():
    for seed in (1, 2):
        write_maps(rf"maps/[a]_50%&#$^~\x{{}}/seed{seed}/CAMO", seed)
    score("maps", "data", "--measures", "all", "--quote", "all", "--latex", "table.tex")
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    Path("paper.tex").write_text(start + r"\input{table}\end{document}")
    subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], check=True, capture_output=True)


def test_the_grid_shows_the_named_images_or_those_that_differ_most(capsys):
    save(f"data/CAMO/Images/Test/{NAMES[4]}.jpg", np.full_like(photo(), (250, 0, 0)))
    save(f"maps/poor/CAMO/{NAMES[4]}.png", ~blob())

    def first_photo(*flags):
        assert main(["score", "maps", "data", "--figures", "figures", *flags]) == 0
        return Image.open("figures/grid.png").getpixel((200, 100))[:3]

    assert first_photo() == pytest.approx((250, 0, 0), abs=3)
    assert first_photo("--grid", NAMES[0], f"CAMO/{NAMES[4]}.jpg")[1] > 10
    assert Image.open("figures/curves.png").width == 2100
    assert b"/Type3" not in Path("figures/curves.pdf").read_bytes()
    assert "not scored" in refusal(capsys, "maps", "data", "--figures", "f", "--grid", "nothing")


def test_a_layout_of_ones_own(capsys):
    pairs("root/moths/2024 photos", "root/drawn", NAMES)
    layout = "Moths:\n  test: {images: moths/2024 photos, masks: drawn}\n"
    Path("root/layouts.yaml").write_text(layout)
    shutil.copytree("maps/good/CAMO", "tree/good/Moths")
    assert score("tree", "root")["good"]["Moths"] == score("maps", "data")["good"]["CAMO"]
    assert main(["check-data", "root"]) == 0
    for old, new, message in (("test", "tests", "train, val and test"), ("Moths", "CAMO", "known")):
        Path("root/layouts.yaml").write_text(layout.replace(old, new))
        assert message in refusal(capsys, "tree", "root")
