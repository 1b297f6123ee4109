"""Every setting that affects the whole process. Importing the package changes none of them."""

import atexit
import ctypes
import gc
import logging
import os
import platform
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

#: The largest picture that is decoded. It leaves room for 200-megapixel cameras.
MAX_PIXELS = 250_000_000

_own_process = False


def tune_process(training: bool = False) -> None:
    """Gives this process the settings that the commands run with. Call it once, at the start.

    glibc keeps up to 1 GB of freed memory for reuse, which makes torch faster on a CPU. Pillow
    opens photos of up to 250 megapixels. Warnings that a user can do nothing about are hidden.

    Args:
        training: Keep blocks over 64 MB too. In prediction those are photos, of ever new sizes.
    """
    _keep_freed_memory(2**30 if training else 2**26)
    tune_decoders()
    hide_library_warnings()


def _keep_freed_memory(largest: int) -> None:
    """glibc hands each large tensor back to the kernel, which must zero the next one's pages."""
    if platform.libc_ver()[0] == "glibc" and "MALLOC_TRIM_THRESHOLD_" not in os.environ:
        trim_threshold, mmap_threshold, mallopt = -1, -3, ctypes.CDLL(None).mallopt
        # Before 2.35 it takes no more than 32 MB. Setting only the other is worse than neither.
        if mallopt(mmap_threshold, largest) or mallopt(mmap_threshold, 2**25):
            mallopt(trim_threshold, 2**30)


def tune_decoders() -> None:
    """Raises Pillow's pixel limit to ours, and keeps the decoders' own logs off the terminal."""
    from PIL import Image

    if Image.MAX_IMAGE_PIXELS:
        Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
    # In its usual 16 MB blocks, a huge photo's memory would be kept for reuse once it is freed.
    Image.core.set_block_size(2**28)
    # A damaged TIFF would print a line for each of its tags, up to thousands, ahead of our error.
    if not (logger := logging.getLogger("tifffile")).handlers:
        logger.addHandler(logging.NullHandler())
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")


def hide_library_warnings() -> None:
    """Hides warnings about calls inside the MM libraries, which a user cannot change."""
    for text in ("``build_loss`` would be", "TypedStorage is", ".*broadcast_buffers"):
        warnings.filterwarnings("ignore", text)
    warnings.filterwarnings("ignore", category=SyntaxWarning, module=".*mmpretrain")


def own_the_process() -> None:
    """For commands: the collector may skip what was imported, and all that is left at exit."""
    global _own_process
    _own_process = True
    # Triton, which torch imports, would list whatever the collector has skipped as a leak.
    atexit.register(lambda: gc.unfreeze() if "triton" in sys.modules else gc.freeze())


@contextmanager
def importing() -> Iterator[None]:
    """Pauses the collector, whose passes over the new objects would take a third of the time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if _own_process:
            gc.freeze()
        if enabled:
            gc.enable()
