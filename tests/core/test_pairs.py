from pathlib import Path

import numpy as np
import pytest
from PIL import ImageFile

from cisnet_mmseg.data.pairing import pair_up
from cisnet_mmseg.data.pairs import LabelOptions, Pair, Source
from cisnet_mmseg.data.splits import hold_out
from cisnet_mmseg.errors import InputError
from cisnet_mmseg.io.masks import FEW
from cisnet_mmseg.io.orientation import orient

from .files import blob, pairs, photo, save, write_png

SOURCE = Source(Path("images"), Path("masks"))


def names(pairing):
    return [pair.name for pair in pairing.checked()]


def test_pairs_by_name_and_ignores_litter():
    pairs("images", "masks", ["a", "a.b", "sub/a", "迷彩 1"])
    save("images/B.JPG", photo())
    save("masks/B_mask.PNG", blob())
    save("images/cafe\u0301.jpg", photo())
    save("masks/caf\u00e9.png", blob())
    save("images/__MACOSX/a.jpg", photo())
    for litter in ("images/._a.jpg", "images/Thumbs.db", "masks/.DS_Store"):
        Path(litter).write_bytes(b"\0")
    pairing = pair_up(SOURCE)
    assert names(pairing) == ["B", "a", "a.b", "caf\u00e9", "sub/a", "迷彩 1"]
    assert not pairing.notes


def test_every_fault_is_listed_at_once_and_can_be_left_out():
    pairs("images", "masks", ["good", "twice", "turned", "broken"])
    save("images/alone.jpg", photo())
    save("images/twice.png", photo())
    save("masks/turned.png", blob().T)
    Path("masks/broken.png").write_bytes(b"no")
    with pytest.raises(InputError) as error:
        pair_up(SOURCE).checked()
    for text in ("alone.jpg", "twice.jpg and", "turned.png is 40 x 56", "broken.png", "--exclude"):
        assert text in str(error.value)
    pairing = pair_up(SOURCE, exclude=["alone", "twice.jpg", "turned.png", "broken"])
    assert names(pairing) == ["good"]
    assert len(pairing.notes["Left out on request"]) == 4


def test_spare_masks_other_sizes_and_other_files_are_reported():
    pairs("images", "masks", ["a"])
    save("masks/a.png", blob((48, 48)))
    save("masks/spare.png", blob())
    Path("images/b.cr2").write_bytes(b"")
    pairing = pair_up(SOURCE)
    assert names(pairing) == ["a"]
    notes = str(pairing.notes)
    assert all(text in notes for text in ("48 x 48", "spare.png", "b.cr2"))


def test_a_turned_mask_at_another_scale_is_refused():
    save("images/a.jpg", photo())
    save("masks/a.png", blob((112, 80)))
    with pytest.raises(InputError, match="swapped"):
        pair_up(SOURCE).checked()


@pytest.mark.parametrize("drawn_on", ["stored", "displayed", "tagged"])
def test_masks_follow_their_images_exif_orientation(drawn_on):
    for turn in range(1, 9):
        save(f"images/{turn}.jpg", photo(), turn)
        mask = orient(blob(), turn) if drawn_on == "displayed" else blob()
        save(f"masks/{turn}.png", mask, turn if drawn_on == "tagged" else None)
    found = pair_up(SOURCE).checked()
    assert len(found) == 8
    for pair in found:
        np.testing.assert_array_equal(pair.read_mask(), orient(blob(), int(pair.name)))


def test_indexing_decodes_only_a_few_masks(monkeypatch):
    pairs("images", "masks", map(str, range(3 * FEW)))
    decoded, load = set(), ImageFile.ImageFile.load
    monkeypatch.setattr(
        ImageFile.ImageFile,
        "load",
        lambda self: (self.fp and decoded.add(self.fp.name), load(self))[1],
    )
    assert len(names(pair_up(SOURCE))) == 3 * FEW
    assert [Path(file).parent.name for file in decoded] == ["masks"] * FEW


@pytest.mark.parametrize(
    ("image", "mask"),
    [
        ("{}.jpg", "{}_segmentation.png"),
        ("{}.jpg", "{}.jpg.png"),
        ("{}.jpg", "{}-1st_manual.png"),
        ("{}.jpg", "{}GT.png"),
        ("{}_sat.jpg", "{}_mask.png"),
    ],
)
def test_an_ending_that_all_share_pairs(image, mask):
    for turn, name in enumerate(("1", "11", "sub/21"), 1):
        save(f"images/{image.format(name)}", photo())
        save(f"masks/{mask.format(name)}", orient(blob(), turn))
    found = pair_up(SOURCE).checked()
    assert len(found) == 3
    for pair in found:
        name = pair.name.removesuffix("_sat")
        assert pair.mask == f"masks/{mask.format(name)}"


def test_when_nothing_pairs_each_side_is_shown():
    pairs("images", "masks", ["1", "2"], "{}1.png")  # 1 is not 11 less an ending
    with pytest.raises(InputError, match=r"(?s)images/1\.jpg.*masks/11\.png.*same sub-folder"):
        pair_up(SOURCE)


@pytest.mark.parametrize(
    "files",
    [
        ("{}.jpg", "{}_mask.png"),
        ("{}.png", "{}_mask.png"),
        ("{}.jpg", "{}.png"),
        ("{}.png", "{}-outline.png"),
        ("{}_json/img.png", "{}_json/label.png", "{}_json/label_viz.png"),
    ],
)
def test_images_and_masks_may_share_a_folder(files):
    for name in ("a", "a_2", "b"):
        for i, file in enumerate(files):
            save(f"all/{file.format(name)}", blob() if i == 1 else photo())
    found = pair_up(Source(Path("all"), Path("all"))).checked()
    assert {(pair.image, pair.mask) for pair in found} == {
        tuple(f"all/{file.format(name)}" for file in files[:2]) for name in ("a", "a_2", "b")
    }


@pytest.mark.parametrize("out", ["out", "images", "images/out"])
def test_predicts_folder_pairs_on_its_masks(out):
    for name in "ab":
        save(f"images/{name}.jpg", photo())
        for ending in ("", ".overlay", ".cutout"):
            write_png(Path(out, f"{name}{ending}.png"), photo()[..., 0], signed=True)
        Path(out, f"{name}.objects.json").write_text("{}")
    write_png(Path(out, "a.mask.png"), blob() * np.uint8(255), signed=True)
    save(f"{out}/b.mask.png", blob())  # corrected in an editor
    found = pair_up(Source(Path("images"), Path(out))).checked()
    assert [pair.mask for pair in found] == [f"{out}/a.mask.png", f"{out}/b.mask.png"]
    assert all((pair.read_mask() == blob()).all() for pair in found)


@pytest.mark.parametrize("empty", ["nothing", "images/nothing"])
def test_a_folder_of_empty_photos(empty):
    pairs("images", "masks", ["a"])
    save(f"{empty}/a.jpg", photo(), orientation=6)
    source = Source(Path("images"), Path("masks"), options=LabelOptions(empty=Path(empty)))
    full, blank = pair_up(source).checked()
    assert (full.name, blank.name) == ("a", "empty/a")
    np.testing.assert_array_equal(blank.read_labels(), np.zeros(blob().shape[::-1]))


def test_the_masks_may_lie_inside_the_images_folder():
    pairs("images", "images/masks", ["a"])
    assert names(pair_up(Source(Path("images"), Path("images/masks")))) == ["a"]


def test_a_link_that_loops_is_not_followed():
    pairs("images", "masks", ["a"])
    Path("images/again").symlink_to(Path("images").resolve())
    assert names(pair_up(SOURCE)) == ["a"]


def test_the_held_out_part_depends_on_names_alone():
    everything = [Pair(str(i), "", "") for i in range(1000)]
    kept, held = hold_out(everything, 0.2)
    assert sorted(kept + held) == sorted(everything)
    assert 170 < len(held) < 230
    assert set(hold_out(everything[:500][::-1], 0.2)[1]) == set(held) & set(everything[:500])


def test_the_split_rule_never_changes():
    held = hold_out([Pair(str(i), "", "") for i in range(20)], 0.2, "test")[1]
    assert [pair.name for pair in held] == ["10", "12", "13", "16", "17", "7", "8"]


def test_neither_side_of_a_tiny_set_is_empty():
    two = [Pair("a", "", ""), Pair("b", "", "")]
    assert [len(side) for share in (0.001, 0.999) for side in hold_out(two, share)] == [1] * 4
    assert hold_out(two[:1], 0.999) == (two[:1], [])
