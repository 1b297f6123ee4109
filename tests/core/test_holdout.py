"""Near-copies stay on one side of the split."""

import itertools
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest

from cisnet_mmseg.cli.main import main
from cisnet_mmseg.data import copies
from cisnet_mmseg.data.likeness import SIDE, Thumbnail
from cisnet_mmseg.data.pairs import Pair
from cisnet_mmseg.data.splits import _nearest_sum, hold_out_own
from cisnet_mmseg.errors import InputError

from .files import blob, photo, save


def view(scene, step=0):
    """A camera that pans over a scene, with an object that moves through it."""
    noise = np.random.default_rng(scene).integers(0, 256, (40, 80, 3), np.uint8)
    wide = cv2.resize(noise, (320, 160), interpolation=cv2.INTER_CUBIC)
    frame = wide[16:136, 8 * step : 8 * step + 160].copy()
    return cv2.circle(frame, (20 + 10 * step, 60), 18, (90, 60, 30), -1)


def written(pictures):
    return [Pair(name, str(save(f"images/{name}.jpg", x)), "") for name, x in pictures.items()]


def sides(pairs, *args):
    return [[pair.name for pair in side] for side in hold_out_own(pairs, *args)]


def test_copies_and_frames_are_grouped_under_any_names():
    scenes = [[view(s, step) for step in range(8)] for s in (0, 1)]
    scenes += [[view(s), view(s), view(s)[:, ::-1].copy(), view(s)[::2, ::2] // 2] for s in (2, 3)]
    scenes += [[view(4), view(4)[4:-4, 6:-6]], *([view(s)] for s in range(5, 20))]
    pictures = [(number, picture) for number, scene in enumerate(scenes) for picture in scene]
    order = np.random.default_rng(0).permutation(len(pictures))
    files = [str(save(f"{i}.jpg", pictures[j][1], quality=70)) for i, j in enumerate(order)]
    found = sorted([pictures[order[i]][0] for i in group] for group in copies.group_copies(files))
    assert found == [[number] * len(scene) for number, scene in enumerate(scenes)]


@pytest.mark.parametrize(
    "draw",
    [
        photo,
        lambda i: (
            np.random.default_rng(i).integers(0, 256, (6, 8), np.uint8).repeat(16, 0).repeat(16, 1)
        ),
        lambda i: cv2.circle(
            np.full((96, 96), 90, np.uint8), (16 + i % 3 * 11, 20 + i // 3 * 11), 12, 200, -1
        ),
    ],
    ids=["smooth", "mosaic", "disc"],
)
def test_plain_pictures_are_not_alike_by_chance(draw):
    files = [str(save(f"{i}.png", draw(i))) for i in range(18)]
    assert len(copies.group_copies(files)) == 18


def test_many_images_need_few_comparisons(monkeypatch):
    rng, count, calls, likeness = np.random.default_rng(0), 600, [], copies.same_scene
    originals = rng.integers(0, 200, (count // 2, SIDE, SIDE), np.uint8)
    again = originals[..., ::-1] + rng.integers(0, 50, originals.shape, np.uint8)
    monkeypatch.setattr(copies, "LEAF", 64)
    monkeypatch.setattr(copies, "same_scene", lambda *a: calls.append(0) or likeness(*a))
    numbers = copies.group_thumbnails(
        list(map(Thumbnail.of, [*originals, *again])), list(map(str, range(count)))
    )
    assert numbers.tolist() == 2 * list(range(count // 2))
    assert len(calls) < (copies.ROUNDS + 2) * count


@pytest.mark.parametrize("prefix", "abcde")
def test_the_share_is_met_with_15_images(prefix):
    pairs = written({f"{prefix}{i}": view(i) for i in range(15)})
    assert [len(sides(pairs, share)[1]) for share in (0.01, 0.2, 0.4, 0.99)] == [1, 3, 6, 14]


@pytest.mark.parametrize("seed", range(30))
def test_no_choice_of_groups_is_nearer_the_share(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, rng.choice([3, 30]), rng.integers(2, 8)).tolist()
    target, most = int(rng.integers(1, sum(sizes))), sum(sizes) - 1
    choices = (c for n in range(1, len(sizes)) for c in itertools.combinations(sizes, n))
    chosen = [sizes[i] for i in _nearest_sum(sizes, target, most)]
    assert 0 < len(chosen) < len(sizes)
    assert abs(sum(chosen) - target) == min(abs(sum(c) - target) for c in choices)
    # A resumed run chooses among the groups that it held out, and must take them all.
    assert len(_nearest_sum(chosen, target, most)) == len(chosen)


def test_whole_folders_can_be_held_out():
    names = [f"2024/site{i % 5}/day{i % 2}/{i}" for i in range(20)]
    pairs = written({name: view(i) for i, name in enumerate(names)})
    held = sides(pairs, 0.2, "folder")[1]
    assert len(held) == 4
    assert len({name.split("/")[1] for name in held}) == 1
    with pytest.raises(InputError, match="sub-folders"):
        sides(written(dict(a=view(0), b=view(1))), 0.2, "folder")


def test_what_the_weights_have_seen_is_not_chosen():
    pairs = written({str(i): view(i) for i in range(10)})
    assert sides(pairs, 0.2, "scene", set("01234567"))[1] == ["8", "9"]


def test_check_data_reports_the_groups(capsys):
    for pair in written({f"{s}_{i}": view(s, i) for s in range(5) for i in range(3)}):
        save(f"masks/{pair.name}.png", blob((120, 160)))
    flags = ["check-data", "--images", "images", "--masks", "masks"]
    assert main(flags) == 0
    out = capsys.readouterr().out
    assert "near-copies (5)" in out
    assert "3 images in own held-out" in out
    assert "WARNING" not in out
    assert main([*flags, "--holdout-by", "name"]) == 0
    assert "flatters the scores" in capsys.readouterr().out
    assert main([*flags, "--exclude", *(f"{s}_{i}" for s in range(4) for i in range(3))]) == 0
    assert "none can be held out" in capsys.readouterr().out


def test_real_videos_are_one_group_each_and_real_photos_none(real_data):
    frames = sorted((real_data / "DAVIS/JPEGImages").glob("*/*.jpg"))
    photos = sorted((real_data / "Kvasir-SEG/images").iterdir())[:100]
    files = frames + photos
    for i, j in enumerate(order := np.random.default_rng(0).permutation(len(files))):
        shutil.copy(files[j], f"{i}.jpg")
    groups = copies.group_copies([f"{i}.jpg" for i in range(len(files))])
    assert len(groups) == 4 + len(photos)
    assert all(len({Path(files[order[i]]).parent for i in group}) == 1 for group in groups)
