from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from cisnet_mmseg.cli.main import main
from cisnet_mmseg.data.synthetic import scene

from .files import blob, claim_size, pairs, photo, save


def test_reports_what_it_read_and_finds_re_encoded_copies(capsys):
    rng = np.random.default_rng(0)
    scenes = [scene(rng, 120, 160) for _ in range(8)]
    for i, (image, mask) in enumerate(scenes):
        save(f"data/CAMO/Images/{'Train' if i < 5 else 'Test'}/{i}.png", image)
        save(f"data/CAMO/GT/{i}.png", mask.astype(np.uint8) if i == 0 else mask & (i != 1))
    for name, image in {"small": scenes[2][0], "mirrored": scenes[3][0][:, ::-1]}.items():
        save(f"data/NC4K/Imgs/{name}.jpg", Image.fromarray(image).resize((120, 90)), quality=70)
        save(f"data/NC4K/GT/{name}.png", blob((90, 120)))

    assert main(["check-data", "--sheet", "sheet.png"]) == 0
    out = capsys.readouterr().out
    for text in (
        "CAMO train: 5 images (official: 1,000)",
        "Masks: all but 0 or black is object",
        "Images with no object: 1",
        "flatters the scores (2)",
        "small.jpg (NC4K test) is like data/CAMO/Images/Train/2.png",
        "mirrored.jpg (NC4K test) is like data/CAMO/Images/Train/3.png",
    ):
        assert text in out
    assert (np.asarray(Image.open("sheet.png")) == (255, 48, 128)).all(axis=2).sum() > 500


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_lists_every_bad_file_and_fails(capsys):
    pairs("images", "masks", ["good", "cut", "photo", "huge", "fine"])
    save("images/alone.jpg", photo())
    Path("images/cut.jpg").write_bytes(Path("images/cut.jpg").read_bytes()[:-200])
    save("masks/photo.png", photo())
    claim_size(Path("masks/huge.png"), 20_000, 20_000)
    folders = ["--images", "images", "--masks", "masks"]
    assert main(["check-data", *folders]) == 1
    out = capsys.readouterr().out
    assert all(
        text in out for text in ("alone.jpg", "cut.jpg", "photo.png", "huge.png", "Errors: 4")
    )
    assert main(["check-data", *folders, "--exclude", "alone", "cut", "photo", "huge"]) == 0


def test_nothing_to_check_is_an_error(capsys):
    assert main(["check-data"]) == 1
    assert "No known set" in capsys.readouterr().err
    assert main(["check-data", "--sets", "NC4K"]) == 1
    assert "NC4K/{Imgs,GT}" in capsys.readouterr().err


def test_the_sheet_replaces_no_data():
    pairs("images", "masks", ["a", "b"])
    before = Path("masks/a.png").read_bytes()
    assert (
        main(["check-data", "--images", "images", "--masks", "masks", "--sheet", "masks/a.png"])
        == 1
    )
    assert Path("masks/a.png").read_bytes() == before


def test_a_mistyped_name_and_empty_masks_are_errors(capsys):
    pairs("data/Own/images", "data/Own/masks", ["a", "b"])
    own = ["check-data", "--images", "data/Own/images", "--masks", "data/Own/masks"]
    for command in (own, ["check-data", "--sets", "Own"], ["score", *own[-1:] * 2]):
        assert main([*command, "--exclude", "a.jpg", "bb"]) == 1
        assert "--exclude names 'bb', but" in capsys.readouterr().err
    for name in "ab":
        save(f"data/Own/masks/{name}.png", blob() & False)
    assert main(own) == 1
    assert "No label has an object" in capsys.readouterr().out
