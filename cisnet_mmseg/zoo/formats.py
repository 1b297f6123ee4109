"""The versions of the files that this project defines."""

from collections.abc import Mapping

from ..errors import InputError

FORMAT_KEY = "cisnet_format"
#: What is written today. Every earlier version must still open.
FORMATS = {"checkpoint": 1, "weights": 1, "export": 1}


def check_format(kind: str, header: Mapping, name: object) -> None:
    """Refuses a file from a later release. One from another program has no version."""
    if str(header.get(FORMAT_KEY, 1)) not in map(str, range(1, FORMATS[kind] + 1)):
        raise InputError(
            f"{name} has format version {header[FORMAT_KEY]}, and this release reads up to "
            f"{FORMATS[kind]}. Upgrade cisnet-mmseg."
        )
