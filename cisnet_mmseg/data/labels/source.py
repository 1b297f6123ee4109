"""The interface that every kind of label has."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from ...io.pictures import Header
from ..naming import Files
from ..pairs import Label, Pairing


class Entry(NamedTuple):
    """One image's labels."""

    file: str
    label: Label
    header: Header | None  #: the size that they were drawn at, if they have one of their own


class LabelSource(ABC):
    """The labels of a set of images. Each image's are known by a key, such as a file's path."""

    #: What an image without labels is.
    unlisted: Literal["error", "empty", "left out"] = "error"
    advice = "give photos of nothing with --empty DIR"  #: for when that is an error

    @abstractmethod
    def by_name(self, images: Collection[str]) -> Files:
        """Gives the keys under the names of their images, or else under names of their own."""

    @abstractmethod
    def prepare(self, keys: Sequence[str], findings: Pairing) -> str:
        """Decides how these labels are read, and says so in a line."""

    @abstractmethod
    def entry(self, key: str, image: Header | None) -> Entry:
        """Gives the labels of a prepared key, or raises :class:`InputError`."""

    def describe(self, key: str) -> str:
        """Names a key in a message."""
        return key
