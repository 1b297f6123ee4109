"""The errors that a user can put right, and the text of their messages."""

import errno
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A file, folder or setting cannot be used. The message gives the cause and the remedy."""


class ImageError(InputError):
    """One image cannot be used. The model is unharmed, and the next image may be fine."""


class ModelError(InputError):
    """The model, its weights or its settings cannot be used, whatever the image."""


class NotExportableError(ModelError):
    """The model runs in torch alone."""


class StorageError(OSError):
    """A disk is full, read-only or failing. Neither the image nor the model is at fault."""

    def __str__(self) -> str:
        return f"{self.filename}: {self.strerror}."


def is_storage_fault(error: BaseException) -> bool:
    """Whether the system blames the disk, and not the file's name or its contents."""
    faults = (errno.EIO, errno.ENOSPC, errno.EROFS, errno.EDQUOT, errno.ESTALE, errno.EFBIG)
    return isinstance(error, OSError) and error.errno in faults


@contextmanager
def storage_faults(path: object) -> Iterator[None]:
    """Turns a disk's failure inside it into a :class:`StorageError` that names ``path``."""
    try:
        yield
    except OSError as error:
        if isinstance(error, StorageError) or not is_storage_fault(error):
            raise
        cause = f"{error.strerror}. Check the disk and its free space"
        raise StorageError(error.errno, cause, str(path)) from error


def printable(text: str) -> str:
    """``text`` with control characters and undecodable bytes spelled out."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def listing(items: Iterable[object], most: int = 20) -> str:
    """One indented line an item, with a count in place of those past ``most``."""
    lines = [str(item) for item in items]
    if len(lines) > most:
        lines[most:] = [f"... and {len(lines) - most:,} more"]
    return "".join(f"\n  {line}" for line in lines)
