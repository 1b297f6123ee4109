"""The file backend that checkpoints are saved through."""

import os
from pathlib import Path

from mmengine.fileio import LocalBackend, register_backend

from ..errors import StorageError
from ..io import StrPath
from ..io.atomic import write_atomically


@register_backend("cisnet_atomic")
class AtomicBackend(LocalBackend):
    """Writes a file whole or not at all, and deletes nothing until :meth:`sweep`.

    mmengine deletes an old checkpoint before it writes the one that replaces it.
    """

    def __init__(self) -> None:
        self.outdated: list[tuple[Path, int]] = []

    def put(self, obj: bytes, filepath: StrPath) -> None:
        try:
            write_atomically(Path(filepath), obj, durable=True)
        except OSError as error:
            cause = f"{os.strerror(error.errno or 0)}. The earlier checkpoints are unharmed"
            remedy = "Make room, then go on with --resume"
            raise StorageError(error.errno, f"{cause}. {remedy}", str(filepath)) from error

    def remove(self, filepath: StrPath) -> None:
        self.outdated.append((Path(filepath), Path(filepath).stat().st_ino))

    def sweep(self, folder: Path) -> None:
        """Deletes the removed files in ``folder``. A copied run still names the original's."""
        while self.outdated:
            path, inode = self.outdated.pop()
            # A file that was written again under its name is another file.
            if path.parent.samefile(folder) and path.stat().st_ino == inode:
                path.unlink()
