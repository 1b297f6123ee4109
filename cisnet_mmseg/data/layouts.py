"""The known sets and the folder layouts in which they are handed out."""

from typing import NamedTuple

from ..io.mask_values import MaskValues

#: The split of a set that has none of its own. A fifth of it is held out for testing.
WHOLE = "whole"

#: The test sets of the field's tables.
BENCHMARKS = ("CHAMELEON", "CAMO", "COD10K", "NC4K")

#: Official image counts, by set and split.
COUNTS: dict[str, dict[str, int]] = {
    "CHAMELEON": {"test": 76},
    "CAMO": {"train": 1000, "test": 250},
    "COD10K": {"train": 3040, "test": 2026},
    "NC4K": {"test": 4121},
    "CAMO-NonCAM": {"train": 1000, "test": 250},
    "COD10K-NonCAM": {"train": 2960, "test": 1974},
    "CamouflageData": {WHOLE: 1000},
    "Kvasir-SEG": {WHOLE: 1000},
    "CVC-ClinicDB": {WHOLE: 612},
    "PraNet": {"train": 1450},
    "PraNet-Kvasir": {"test": 100},
    "PraNet-ClinicDB": {"test": 62},
    "CVC-300": {"test": 60},
    "CVC-ColonDB": {"test": 380},
    "ETIS-LaribPolypDB": {"test": 196},
    "Trans10K": {"train": 5000, "val": 1000, "test": 4428},
    # The easy and hard parts have no count here: only their sum is published with the data.
    "Trans10K-easy": {"val": 0, "test": 0},
    "Trans10K-hard": {"val": 0, "test": 0},
}

#: What folders of published maps call a set, in lower case, where that is not its name here.
ALIASES: dict[str, tuple[str, ...]] = {
    "kvasir": ("PraNet-Kvasir",),
    "cvc-clinicdb": ("PraNet-ClinicDB", "CVC-ClinicDB"),
    "cpd1k": ("CamouflageData",),
}

IMAGES = "imgs?|images?"
MASKS = "gt|gt_object|masks?"


class Layout(NamedTuple):
    """One way in which a split lies on disk. The patterns ignore case, except ``names``."""

    set: str
    split: str
    example: str  #: shown to users: it names the layout in logs and errors
    folder: str  #: matches the end of the path of the folder that holds images and masks
    images: str = IMAGES  #: from there to the images: patterns joined by /, alternatives by ;
    masks: str = MASKS
    names: str = ""  #: matches the start of the names that belong to the set
    mask_names: str = ""  #: at least one mask's name holds this
    rename: tuple[str, str] | None = None  #: turns a mask's name into its image's
    shared_masks: bool = False  #: the mask folder serves the other splits too
    #: The set's own mask values, if plain rules cannot find them. Known sets have no "ignore", so
    #: dark values beside white are a fringe, as in CVC-ClinicDB. None is for a user's own set.
    quirk: MaskValues | None = MaskValues()


_MERGED = r"(cod-?)?train(val)?(dataset)?|cod10k_camo"
_MERGED_EXAMPLE = "TrainDataset/{Imgs,GT}, merged"
_TESTS = r"(cod-?)?test(dataset)?"
_CAMO, _CAM, _NONCAM = "camourflage_", "COD10K-CAM-", "COD10K-NonCAM-"
#: CHAMELEON's own annotation has a black and red animal on blue and green.
_CHAMELEON = MaskValues(background=("blue", "lime"), tolerance=126)
#: In Trans10K all that is not black is object, even where that is the whole image.
_TRANS10K, _TRANS10K_V2 = (MaskValues(background=("black",), tolerance=t) for t in (31, 0))
_SPLITS = {"train": "train", "val": "validation", "test": "test"}

LAYOUTS: tuple[Layout, ...] = (
    *(
        row
        for split in ("train", "test")
        for title in [split.title()]
        for row in (
            Layout(
                "CAMO",
                split,
                f"CAMO/{{Images/{title},GT}}",
                "camo([-_. ][^/]*)?|camouflage",
                f"images/{split}",
                "gt",
                shared_masks=True,
            ),
            Layout(  # under any other name, its files' names give it away
                "CAMO",
                split,
                f"CAMO/{{Images/{title},GT}}",
                "(?!non-camouflage)[^/]*",
                f"images/{split}",
                "gt",
                names=_CAMO,
                shared_masks=True,
            ),
            Layout(
                "CAMO-NonCAM",
                split,
                f"Non-Camouflage/{{Images/{title},GT}}",
                "non-camouflage",
                f"images/{split}",
                "gt/gt_camouflage;gt",
                shared_masks=True,
            ),
            *(
                Layout(
                    name,
                    split,
                    f"COD10K/{title}/{{Image,GT_Object}}",
                    split,
                    masks="gt_object",
                    names=names,
                )
                for name, names in (("COD10K", _CAM), ("COD10K-NonCAM", _NONCAM))
            ),
        )
    ),
    Layout("CAMO", "train", _MERGED_EXAMPLE, _MERGED, names=_CAMO),
    Layout("COD10K", "train", _MERGED_EXAMPLE, _MERGED, names=_CAM),
    Layout("CAMO", "test", "TestDataset/CAMO/{Imgs,GT}", f"({_TESTS})/camo|camo_testingdataset"),
    Layout("COD10K", "test", "TestDataset/COD10K/{Imgs,GT}", f"({_TESTS})/cod10k", names=_CAM),
    Layout("CHAMELEON", "test", "CHAMELEON/{Imgs,GT}", "chameleon[^/]*", quirk=_CHAMELEON),
    *(
        Layout(
            "CHAMELEON",
            "test",
            "CHAMELEON/{animals,masks}",
            folder,
            "animals",
            "masks",
            names,
            rename=("mask", "animal"),
            quirk=_CHAMELEON,
        )
        for folder, names in (("chameleon[^/]*", ""), ("[^/]*", "animal|mask"))
    ),
    Layout("NC4K", "test", "NC4K/{Imgs,GT}", "nc4k[^/]*"),
    Layout("CamouflageData", WHOLE, "CamouflageData/{img,gt}", "camouflagedata|cpd1k"),
    Layout("Kvasir-SEG", WHOLE, "Kvasir-SEG/{images,masks}", "kvasir[-_]seg[^/]*"),
    Layout(
        "CVC-ClinicDB",
        WHOLE,
        "CVC-ClinicDB/{Original,Ground Truth}",
        "cvc-clinicdb[^/]*|png|tif",
        "original",
        "ground[ _]?truth",
    ),
    Layout("CVC-ClinicDB", WHOLE, "CVC-ClinicDB/{images,masks}", "(?<!testdataset/)cvc-clinicdb"),
    Layout(
        "PraNet",
        "train",
        "TrainDataset/{images,masks}",
        "traindataset",
        names=f"(?!{_CAMO}|COD10K)",
    ),
    *(
        Layout(name, "test", f"TestDataset/{folder}/{{images,masks}}", f"testdataset/{folder}")
        for name, folder in (
            ("PraNet-Kvasir", "Kvasir"),
            ("PraNet-ClinicDB", "CVC-ClinicDB"),
            ("CVC-300", "CVC-300"),
            ("CVC-ColonDB", "CVC-ColonDB"),
            ("ETIS-LaribPolypDB", "ETIS-LaribPolypDB"),
        )
    ),
    Layout(
        "Trans10K",
        "train",
        "Trans10K/train/{images,masks}",
        "train",
        mask_names=r"\d_mask$",
        quirk=_TRANS10K,
    ),
    *(
        Layout(
            f"Trans10K-{part}",
            split,
            f"Trans10K/{_SPLITS[split]}/{part}/{{images,masks}}",
            f"{_SPLITS[split]}/{part}",
            quirk=_TRANS10K,
        )
        for split in ("val", "test")
        for part in ("easy", "hard")
    ),
    *(
        Layout(
            "Trans10K",
            split,
            f"Trans10K_v2/{folder}/{{images,masks_12}}",
            folder,
            masks="masks_12",
            quirk=_TRANS10K_V2,
        )
        for split, folder in _SPLITS.items()
    ),
    # A test set lifted out of its TestDataset folder.
    Layout("CAMO", "test", "CAMO/{Imgs,GT}", "(?<!train/)(?<!traindataset/)camo"),
    Layout("COD10K", "test", "COD10K/{Imgs,GT}", "(?<!train/)(?<!traindataset/)cod10k", names=_CAM),
)
