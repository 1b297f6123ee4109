"""The masks that ``cisnet review`` saves: one PNG for each decision, which names its photo."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...errors import ImageError
from ...io.exif import time_and_place
from ...io.folders import Listing
from ...io.pictures import opened, read_header
from ...io.signed import is_signed
from ..naming import Files
from ..pairs import Pairing, Source
from .mask_images import MaskImages

#: The file by which such a folder is known, and its text.
MARKER = "cisnet-review.txt"
ABOUT = "These masks were saved by cisnet review. Training leaves out the photos that have none.\n"
#: The key of the PNG's text, which is a JSON object with ``photo``, ``kind`` and ``box``.
KEY = "Review"
_FRAME = re.compile(r".*\.frames/\d{6,}")


def identity(photo: Path) -> str:
    """Tells a photo from a later one of the same name, as on a camera's next card.

    It does not change when the file is copied or, if it says when it was taken, when it is tagged.
    """
    height, width = read_header(photo).shape
    return f"{width} {height} {time_and_place(photo).get('time') or photo.stat().st_size}"


def notes_in(mask: Path) -> dict[str, Any]:
    """What a mask says of itself. An image editor may have dropped that."""
    with opened(mask) as image:
        text = image.info.get(KEY, "")
    with suppress(ValueError, TypeError):
        return dict(json.loads(text))
    return {}


def reviewed_labels(
    photos: Listing, found: Listing, source: Source, findings: Pairing
) -> tuple[Files, MaskImages]:
    """Gives the reviewed photos and their masks. A video's frame lies beside its mask."""
    images: Files = {}
    masks: Files = {}
    for name, paths in found.pictures.items():
        masks[name] = [path for path in paths if path.lower().endswith(".png")]
        if _FRAME.fullmatch(name) and len(paths) > 1:
            images[name] = [path for path in paths if path not in masks[name]]
        elif own := [x for x in photos.pictures.get(name, []) if not is_signed(Path(x))]:
            images[name] = own
            with suppress(ImageError, IndexError):  # the pairing says what is wrong
                if notes_in(Path(masks[name][0])).get("photo") not in (
                    None,
                    identity(Path(own[0])),
                ):
                    findings.note(
                        "Masks of an earlier photo of that name, left out", masks[name][0]
                    )
                    del images[name], masks[name]
    return images, MaskImages({name: paths for name, paths in masks.items() if paths}, source)
