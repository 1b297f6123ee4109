"""BSDS500's ordinary photos, sorted by whether they show an animal or a person.

The photos are by Arbelaez, Maire, Fowlkes and Malik (TPAMI 2011). The two lists are model-labelled:
a vision-language model sorted them from contact sheets, and no person has checked them.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..io.folders import walk
from ..io.pictures import read_header
from .pairs import Pair
from .splits import hold_out

#: Every label of a photo that holds an object whose place is not known.
SOMEWHERE = 254
#: The share that no training reads, for final figures.
TEST_SHARE = 0.3

_EMPTY = """
2018 2092 3063 3096 5096 10081 17067 19021 20008 22013 22090 22093 24004 24063 25098 27059 29030
33039 33044 36046 46076 48017 51084 54005 54082 55067 58060 59078 61034 65010 67079 69000 69007
71046 76002 76053 78004 78019 78098 79073 81095 86000 86016 92014 95006 97017 97033 102061 117025
117054 118015 118020 118031 118035 118072 120003 124084 126007 138032 138078 140075 140088 143090
144067 145079 147091 148026 157036 161062 166081 167083 169012 176019 176035 176039 176051 178054
182053 187071 201080 207038 207049 208001 208078 216066 217090 223061 227046 227092 228076 232038
232076 238011 241004 241048 249061 249087 254033 254054 257098 277095 295087 299091 301007 311081
334025 346016 351093 353013 374020 385022 385028 393035
"""
#: These show a statue, a coral or someone of a few pixels, and are left out.
_UNCLEAR = """
12074 12084 14037 15088 21077 24077 28083 28096 33066 37073 45000 45096 48025 55073 56028 60079
68077 71076 71099 92059 101027 101084 101085 119082 120093 140055 148089 155060 156054 156065 157032
161045 172032 179084 188091 219090 223004 223060 225017 227040 231015 235098 242078 260058 274007
288024 296058 372019 374067 384022
"""
#: So are these, of which CAMO has a copy.
_IN_CAMO = """
134052 160068 173036 175043 187039 210088
"""


@dataclass(frozen=True)
class SceneLabel:
    """Gives all of a photo's pixels one label: 0 or ``SOMEWHERE``."""

    shape: tuple[int, int]
    value: int

    def read(self, file: str) -> np.ndarray:
        return np.full(self.shape, self.value, np.uint8)


def bsds500(root: Path, split: str) -> list[Pair]:
    """Lists the ``"train"`` or ``"test"`` part of the photos in ``root/BSDS500``, if any."""
    empty, left_out, pairs = _EMPTY.split(), (_UNCLEAR + _IN_CAMO).split(), {}
    for folder, _, names in walk(root / "BSDS500") if (root / "BSDS500").is_dir() else ():
        for file in (folder / name for name in names):
            if file.suffix == ".jpg" and file.stem.isdigit() and file.stem not in left_out:
                label = SceneLabel(read_header(file).shape, 0 if file.stem in empty else SOMEWHERE)
                pairs[file.stem] = Pair(f"BSDS500/{file.stem}", str(file), "", label=label)
    return hold_out(pairs.values(), TEST_SHARE, "test")[split == "test"]


def holds_object(pair: Pair) -> bool:
    """Whether it is one of these photos, with an object somewhere in it."""
    return isinstance(pair.label, SceneLabel) and pair.label.value == SOMEWHERE
