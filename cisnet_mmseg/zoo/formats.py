"""The versions of the files that this project defines."""

from collections.abc import Mapping

from ..errors import ModelError

FORMAT_KEY = "cisnet_format"
#: Where each holds its model's description, as JSON, from version 2 on.
DESCRIPTION_KEY = "description"
#: What is written today. Every earlier version must still open.
FORMATS = {"checkpoint": 2, "weights": 2, "export": 2}


def check_format(kind: str, header: Mapping, name: object) -> None:
    """Refuses a file from a later release. One from another program has no version."""
    if str(header.get(FORMAT_KEY, 1)) not in map(str, range(1, FORMATS[kind] + 1)):
        raise ModelError(
            f"{name} has format version {header[FORMAT_KEY]}, and this release reads up to "
            f"{FORMATS[kind]}. Upgrade cisnet-mmseg."
        )
