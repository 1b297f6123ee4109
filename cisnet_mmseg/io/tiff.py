"""The TIFFs whose samples Pillow cannot give: deep or float colour, and bands tagged as grey."""

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageFile
from PIL.TiffImagePlugin import TiffImageFile

from ..errors import ImageError

TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_GREY, _RGB = 1, 2  # the photometric interpretations


def loses_samples(image: Image.Image) -> bool:
    """Whether this is a TIFF of which Pillow would drop bands, or the low byte of each sample."""
    if not isinstance(image, TiffImageFile) or image.tag_v2.get(277, 1) < 3:
        return False
    photometric, bits = image.tag_v2.get(262), image.tag_v2.get(258, (1,))
    return photometric == _GREY or (photometric == _RGB and bits[0] > 8)


def _unreadable(error: Exception) -> OSError:
    """A failing disk stays what it is, and anything else is the file's fault."""
    return error if isinstance(error, OSError) else OSError(error)


class BandedTiff(ImageFile.ImageFile):
    """A TIFF of grey or colour samples of any type, which :meth:`samples` gives as stored."""

    format = "banded TIFF"

    def _open(self) -> None:
        import tifffile

        assert self.fp is not None
        self.fp.seek(0)
        try:
            pages = tifffile.TiffFile(self.fp).pages
            self._page = page = pages.first
            self.n_frames = sum(not (p.aspage().is_reduced or p.aspage().is_mask) for p in pages)
        except Exception as error:  # tifffile fails in many ways on damaged tags
            raise _unreadable(error) from error
        if page.dtype is None or not page.size:
            raise OSError("its header is damaged")
        if (
            page.axes not in ("YX", "YXS", "SYX")
            or page.samplesperpixel not in (1, 3, 4)
            or page.photometric not in (_GREY, _RGB)
            or page.dtype.kind not in "uif"
        ):
            raise self._needs_conversion(f"has {page.samplesperpixel} bands of {page.dtype}")
        self._mode, self._size = "RGB", (page.imagewidth, page.imagelength)
        self._orientation = int(page.tags.valueof(ExifTags.Base.Orientation, 1))
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = self._orientation
        self.info.update(exif=exif.tobytes(), icc_profile=page.tags.valueof(34675))

    def samples(self) -> np.ndarray:
        """Decodes (H, W), (H, W, 3) or, with alpha, (H, W, 4). Any other fourth band is dropped."""
        page = self._page
        try:
            pixels = page.asarray()
        except Exception as error:
            if "imagecodecs" not in str(error):
                raise _unreadable(error) from error
            pixels = self._decode_with_opencv()
        if page.axes == "SYX":
            pixels = np.moveaxis(pixels, 0, 2)
        return pixels if pixels.ndim == 2 or any(page.extrasamples[-1:]) else pixels[..., :3]

    def _decode_with_opencv(self) -> np.ndarray:
        """tifffile has no LZW of its own. OpenCV has, but misreads all other arrangements."""
        page, pixels = self._page, None
        if (page.photometric, page.axes, self._orientation) == (_RGB, "YXS", 1) and self.fp:
            self.fp.seek(0)
            pixels = cv2.imdecode(np.frombuffer(self.fp.read(), np.uint8), cv2.IMREAD_UNCHANGED)
        if pixels is None or pixels.shape != page.shape:
            raise self._needs_conversion("has bands in a compression that cannot be read here")
        return pixels[..., [2, 1, 0, 3][: pixels.shape[2]]]

    def _needs_conversion(self, fault: str) -> ImageError:
        return ImageError(
            f"{self.filename!s} {fault}. Save its red, green and blue bands as a plain TIFF, as "
            "`gdal_translate -b 1 -b 2 -b 3 -co PHOTOMETRIC=RGB IN.tif OUT.tif` does for bands "
            "1, 2 and 3."
        )
