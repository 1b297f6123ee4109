"""The cache of models that were converted for a light runtime."""

import contextlib
import hashlib
import os
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from importlib import metadata
from pathlib import Path

import platformdirs

from ..errors import is_storage_fault
from ..io.atomic import PARTIAL, blocks
from ..zoo.configs import own_imports, read_config
from ..zoo.shipped import PLUGIN
from ..zoo.source import ModelSource
from .exported import COMPILED, compiled_for

MAX_CONVERSIONS = 4
_FILES = {"onnxruntime": "model.onnx", "openvino": f"model{COMPILED}"}
_CHECKSUM = "checksum"
#: The code that decides what a conversion holds.
_CODE = ("apis/exporting.py", "apis/load.py", "inference/exported.py", "models/**/*.py", "zoo/*.py")


def conversion_key(source: ModelSource, runtime: str) -> str | None:
    """A hash of the weights, the settings and the network's code. None if one cannot be had."""
    if source.config and own_imports(read_config(source.config, run_imports=False)):
        return None
    settings, files = source.contents()
    if not all(os.access(path, os.R_OK) and path.is_file() for path in files):
        return None
    settings += [runtime, *map(metadata.version, ("torch", "timm"))]
    settings += compiled_for() if runtime == "openvino" else []
    code = sorted(path for pattern in _CODE for path in PLUGIN.glob(pattern))
    return fingerprint(settings, [*files, *code])


def fingerprint(settings: object, files: Iterable[Path]) -> str:
    """A hash of some plain values and of the files' contents."""
    digest = hashlib.sha256(repr(settings).encode())
    for path in files:
        for block in blocks(path):
            digest.update(block)
    return digest.hexdigest()[:24]


@contextlib.contextmanager
def converted(key: str | None, runtime: str, write: Callable[[Path], object]) -> Iterator[Path]:
    """Gives the conversion's file, which ``write`` makes unless the cache holds it undamaged.

    With no ``key``, or a cache that cannot be written to, the file lasts only for this context.
    """
    cache = Path(os.environ.get("CISNET_CACHE") or platformdirs.user_cache_dir("cisnet"))
    folder = cache / "conversions" / (key or "")
    if key and (_is_whole(folder) or _store(folder, _FILES[runtime], write)):
        with contextlib.suppress(OSError):
            os.utime(folder)
        yield folder / _FILES[runtime]
        return
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        write(Path(name, _FILES[runtime]))
        yield Path(name, _FILES[runtime])


def _store(folder: Path, file_name: str, write: Callable[[Path], object]) -> bool:
    """Fills the folder in one rename, since another process may be converting the same model."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        drafts = tempfile.TemporaryDirectory(prefix=PARTIAL, dir=folder.parent)
    except OSError:
        return False
    try:
        with drafts as name:
            draft = Path(name, "conversion")
            write(draft / file_name)
            (draft / _CHECKSUM).write_text(_checksum(draft))
            if not _is_whole(folder):
                shutil.rmtree(folder, ignore_errors=True)
                with contextlib.suppress(OSError):
                    draft.rename(folder)
    except OSError as error:
        if not is_storage_fault(error):
            raise
    with contextlib.suppress(OSError):
        stored = sorted(folder.parent.glob("?" * len(folder.name)), key=os.path.getmtime)
        for oldest in stored[:-MAX_CONVERSIONS]:
            shutil.rmtree(oldest)
    return _is_whole(folder)


def _is_whole(folder: Path) -> bool:
    try:
        return (folder / _CHECKSUM).read_bytes() == _checksum(folder).encode()
    except OSError:
        return False


def _checksum(folder: Path) -> str:
    checksum = 0
    for path in sorted(folder.glob("model.*")):
        for block in blocks(path):
            checksum = zlib.crc32(block, checksum)
    return str(checksum)
