"""An item's pixels: at their own size for the model, and as JPEG for the page."""

from contextlib import closing

from ..errors import InputError
from ..io.images import Photo, read_photo, read_shrunk, shrink
from ..io.signed import encode_jpeg
from ..io.video import Video
from .decisions import inside
from .survey import Item, Survey

#: The longest sides of what the gallery and the viewer show.
SIDES = dict(thumbnail=400, image=4096)


def photo_of(survey: Survey, item: Item, frame: int | None) -> Photo:
    """Reads a photo, or that frame of a video."""
    file = inside(item.input.file, survey.photos)
    if frame is None:
        return read_photo(file)
    with closing(Video(file).frames(start=frame)) as frames:  # type: ignore[type-var]
        for found in frames:
            return Photo(found.rgb)
    raise InputError(f"{file} has no frame {frame}. Predict it again.")


def jpeg_of(survey: Survey, item: Item, frame: int | None, longest: int) -> bytes:
    """Gives what any browser can show, whatever the file's format."""
    if item.frame is None:
        rgb, _, profile = read_shrunk(inside(item.input.file, survey.photos), longest)
    else:
        rgb, profile = shrink(photo_of(survey, item, frame or 0).rgb, longest), None
    return b"".join(encode_jpeg(rgb, 90, profile))
