from pathlib import Path

import pytest

from cisnet_mmseg.data.layouts import COUNTS, LAYOUTS, WHOLE
from cisnet_mmseg.data.root import DataRoot
from cisnet_mmseg.errors import InputError

from .files import blob, pairs, photo, save

CAMO = ["camourflage_00001", "camourflage_00002"]
CAMO_TEST = ["camourflage_00012"]
CAM = ["COD10K-CAM-1-Aquatic-1-BatFish-2", "COD10K-CAM-1-Aquatic-1-BatFish-3"]
NONCAM = ["COD10K-NonCAM-4-Terrestial-2034"]
PLAIN = ["2", "10"]


def official_camo(top, name="CAMO", gt="GT"):
    return [
        (f"{top}/Images/Train", f"{top}/{gt}", {(name, "train"): CAMO}),
        (f"{top}/Images/Test", f"{top}/{gt}", {(name, "test"): CAMO_TEST}),
    ]


def repackaged(train, test, images, masks):
    tests = {"CAMO": CAMO_TEST, "COD10K": CAM, "CHAMELEON": ["animal-1"], "NC4K": PLAIN}
    return [
        (
            f"{train}/{images}",
            f"{train}/{masks}",
            {("CAMO", "train"): CAMO, ("COD10K", "train"): CAM},
        ),
        *(
            (f"{test}/{s}/{images}", f"{test}/{s}/{masks}", {(s, "test"): n})
            for s, n in tests.items()
        ),
    ]


def one(top, images, masks, name, split, names=PLAIN, mask_name="{}.png"):
    return [(f"{top}/{images}", f"{top}/{masks}", {(name, split): names}, mask_name)]


def pranet(images, masks):
    tests = {"Kvasir": "PraNet-Kvasir", "CVC-ClinicDB": "PraNet-ClinicDB"}
    tests |= {name: name for name in ("CVC-300", "CVC-ColonDB", "ETIS-LaribPolypDB")}
    return one("TrainDataset", images, masks, "PraNet", "train") + [
        row
        for f, s in tests.items()
        for row in one(f"TestDataset/{f}", "images", "masks", s, "test")
    ]


def trans10k(folder, masks, name, split):
    return one(folder, "images", masks, name, split, mask_name="{}_mask.png")


COCO = "CAMO-COCO-V.1.0/CAMO-COCO-V.1.0-CVIU2019"
PACKAGES = {
    "CAMO": official_camo("CAMO-V.1.0-CVIU2019"),
    "CAMO doubled": official_camo("CAMO-V.1.0/CAMO-V.1.0"),
    "CAMO renamed": official_camo("downloaded"),
    "CAMO-COCO": official_camo(f"{COCO}/Camouflage")
    + official_camo(f"{COCO}/Non-Camouflage", "CAMO-NonCAM"),
    "CAMO-COCO nested": official_camo(f"{COCO}/Non-Camouflage", "CAMO-NonCAM", "GT/GT_Camouflage"),
    "COD10K": [
        (
            f"COD10K-v3/{split.title()}/Image",
            f"COD10K-v3/{split.title()}/GT_Object",
            {("COD10K", split): CAM, ("COD10K-NonCAM", split): NONCAM},
        )
        for split in ("train", "test")
    ],
    "SINet": repackaged("Dataset/TrainDataset", "Dataset/TestDataset", "Image", "GT"),
    "SINet-V2": repackaged("Dataset/TrainValDataset", "Dataset/TestDataset", "Imgs", "GT"),
    "BGNet": repackaged("data/TrainDataset", "data/TestDataset", "Imgs", "GT"),
    "archives": repackaged("COD-TrainDataset", "COD-TestDataset", "Imgs", "GT"),
    "PFNet": repackaged("train", "test", "image", "mask"),
    "ZoomNet": repackaged("Train/COD10K_CAMO", "Test", "Image", "Mask"),
    "CHAMELEON": one("CHAMELEON_TestingDataset", "Image", "GT", "CHAMELEON", "test"),
    "CHAMELEON official": one(
        "x", "animals", "masks", "CHAMELEON", "test", ["animal-1"], "mask-1.png"
    ),
    "CHAMELEON numbered": one("CHAMELEON", "animals", "masks", "CHAMELEON", "test"),
    "NC4K": one("NC4K", "Imgs", "GT", "NC4K", "test"),
    "lifted": one("CAMO", "Imgs", "GT", "CAMO", "test", CAMO_TEST)
    + one("COD10K", "Imgs", "GT", "COD10K", "test", CAM),
    "CamouflageData": one("CamouflageData", "img", "gt", "CamouflageData", WHOLE),
    "Kvasir-SEG": one(
        "Kvasir-SEG/Kvasir-SEG", "images", "masks", "Kvasir-SEG", WHOLE, PLAIN, "{}.jpg"
    ),
    "ClinicDB": one(
        "CVC-ClinicDB", "Original", "Ground Truth", "CVC-ClinicDB", WHOLE, PLAIN, "{}.tiff"
    ),
    "ClinicDB Kaggle": one("archive/PNG", "Original", "Ground Truth", "CVC-ClinicDB", WHOLE),
    "ClinicDB plain": one("CVC-ClinicDB", "images", "masks", "CVC-ClinicDB", WHOLE),
    "PraNet": pranet("images", "masks"),
    "PraNet singular": pranet("image", "mask"),
    "Trans10K": trans10k("Trans10K/train", "masks", "Trans10K", "train")
    + [
        row
        for split, folder in (("val", "validation"), ("test", "test"))
        for part in ("easy", "hard")
        for row in trans10k(f"Trans10K/{folder}/{part}", "masks", f"Trans10K-{part}", split)
    ],
    "Trans10K v2": [
        row
        for split, folder in (("train", "train"), ("val", "validation"), ("test", "test"))
        for row in trans10k(f"Trans10K_v2/{folder}", "masks_12", "Trans10K", split)
    ],
}


def unpack(package, root="root"):
    expected = {}
    for images, masks, contents, *mask_name in PACKAGES[package]:
        for names in contents.values():
            pairs(Path(root, images), Path(root, masks), names, *mask_name)
        expected |= contents
    return expected


def everything_in(root):
    root = DataRoot(root)
    splits = {(name, split): root.load(name, split) for name in COUNTS for split in COUNTS[name]}
    return {key: split for key, split in splits.items() if split}


@pytest.mark.parametrize("package", PACKAGES)
def test_each_package_gives_its_sets_and_no_other(package):
    expected = unpack(package)
    found = everything_in("root")
    assert {key: [p.name for p in split.pairing.checked()] for key, split in found.items()} == {
        key: sorted(names) for key, names in expected.items()
    }
    assert not any(split.pairing.notes for split in found.values())


def test_the_packages_cover_the_table():
    seen = set()
    for package in PACKAGES:
        unpack(package, package + "_")
        seen |= {(*key, split.source.layout) for key, split in everything_in(package + "_").items()}
    assert seen == {(row.set, row.split, row.example) for row in LAYOUTS}


def test_the_root_may_be_the_set_itself_or_hold_a_link_to_it():
    unpack("CAMO")
    Path("linked").mkdir()
    Path("linked/CAMO").symlink_to(Path("root/CAMO-V.1.0-CVIU2019").resolve())
    for root in ("root/CAMO-V.1.0-CVIU2019", "linked"):
        assert set(everything_in(root)) == {("CAMO", "train"), ("CAMO", "test")}


def test_the_fuller_of_two_copies_is_used_and_counted():
    unpack("CAMO")
    unpack("SINet")
    pairs("root/Dataset/TrainDataset/Image", "root/Dataset/TrainDataset/GT", ["camourflage_00003"])
    split = DataRoot("root").load("CAMO", "train")
    assert "3 images (official: 1,000)" in split.summary
    assert "2 more there are not CAMO's" in split.summary
    assert "Images/Train" in split.pairing.notes["Other copies, not used"][0]


def test_a_test_folder_with_too_many_images_is_refused():
    pairs("CHAMELEON/Imgs", "CHAMELEON/GT", map(str, range(77)))
    with pytest.raises(InputError, match="More than the 76 official"):
        DataRoot(".").load("CHAMELEON", "test").pairing.checked()


def test_a_set_with_no_split_is_cut_80_20():
    for i in range(100):
        save(f"Kvasir-SEG/images/{i}.jpg", photo())
        save(f"Kvasir-SEG/masks/{i}.jpg", blob())
    train, test = (
        set(DataRoot(".").load("Kvasir-SEG", s).pairing.pairs) for s in ("train", "test")
    )
    assert not train & test
    assert len(train | test) == 100
    assert 12 < len(test) < 28
