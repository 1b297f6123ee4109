"""When and where a photo was taken."""

import math
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from PIL.ExifTags import GPS, IFD, Base

from ..errors import ImageError
from .pictures import opened


def time_and_place(path: Path) -> dict[str, Any]:
    """Gives those of ``time``, ``latitude`` and ``longitude`` that the photo's EXIF holds."""
    found: dict[str, Any] = {}
    with suppress(ImageError), opened(path) as image:
        if "exif" in image.info or hasattr(image, "tag_v2"):  # else a PNG would be decoded
            exif = image.getexif()
            stamp = exif.get_ifd(IFD.Exif).get(Base.DateTimeOriginal) or exif.get(Base.DateTime)
            if parts := re.match(r"([12]\d{3})\D(\d\d)\D(\d\d)\D(\d\d:\d\d:\d\d)", str(stamp)):
                found["time"] = "{}-{}-{} {}".format(*parts.groups())
            gps = exif.get_ifd(IFD.GPSInfo)
            north = _degrees(gps.get(GPS.GPSLatitude), gps.get(GPS.GPSLatitudeRef))
            east = _degrees(gps.get(GPS.GPSLongitude), gps.get(GPS.GPSLongitudeRef))
            # A camera with no fix writes zeros, or fractions that are no numbers.
            if abs(north) <= 90 and abs(east) <= 180 and (north or east):
                found |= dict(latitude=round(north, 6), longitude=round(east, 6))
    return found


def _degrees(parts: Any, side: Any) -> float:
    if not isinstance(parts, tuple):
        return math.nan
    sign = -1 if str(side).upper().startswith(("S", "W")) else 1
    return sign * sum(float(part) / 60**i for i, part in enumerate(parts))
