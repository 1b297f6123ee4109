"""Reads JPEG files that end too soon."""

import io

import numpy as np
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

_END = b"\xff\xd9"


def load_to_the_end(image: Image.Image, most_lost: float = 0.0) -> tuple[Image.Image, float]:
    """Decodes an image, and returns it with the share of its pixels that a cut JPEG has lost.

    A JPEG that lacks only its end marker has lost none. Past ``most_lost``, it raises ``OSError``.
    """
    if not isinstance(image, JpegImageFile) or (file := image.fp) is None:
        return image, 0.0
    try:
        image.load()
        return image, 0.0
    except OSError as error:
        if "truncated" not in str(error):
            raise
    file.seek(0)
    content = file.read().removesuffix(_END[:1])
    filler = np.random.default_rng(0).bytes(image.width * image.height // 8 + 4096)
    filler = filler.replace(_END[:1], b"\0")  # which would start a marker
    closed, filled = (Image.open(io.BytesIO(content + end)) for end in (_END, filler + _END))
    # The decoder paints grey what it has no data for, and only that can depend on the filler.
    pixels = np.atleast_3d(np.asarray(closed))
    changed = (pixels != np.atleast_3d(np.asarray(filled))).any(axis=2).mean()
    grey_rows = np.cumprod((pixels[::-1] == 128).all(axis=(1, 2))).mean()
    if (lost := float(max(changed, grey_rows))) > most_lost:
        raise OSError("it is cut short")
    return closed, lost
