"""Contact sheets."""

import io
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageOps, PngImagePlugin

from ..io.masks import resize_mask
from ..io.outputs import check_named

TILE, GAP, CAPTION = 176, 6, 18
TINT = (255, 48, 128)
_MARK = "cisnet-mmseg sheet"

#: A caption and an RGB or grey picture.
Tile = tuple[str, np.ndarray]


def shrink(pixels: np.ndarray) -> np.ndarray:
    """A picture at the size of a tile, in its own proportions."""
    return np.array(ImageOps.contain(Image.fromarray(pixels), (TILE, TILE)))


def overlay(rgb: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """A tile of the image with the object highlighted."""
    tile = shrink(rgb)
    return highlight(tile, resize_mask(mask.view(np.uint8), tile.shape))


def highlight(rgb: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The image with the object tinted and outlined."""
    inside, side = mask.view(np.uint8), 3 + 2 * (max(mask.shape) // 500)
    marked = cv2.transform(rgb, np.c_[0.7 * np.eye(3), 0.3 * np.array(TINT)])
    cv2.copyTo(rgb, (inside == 0).view(np.uint8), marked)
    marked[inside > cv2.erode(inside, np.ones((side, side), np.uint8))] = TINT
    return marked


def draw_sheet(rows: Sequence[tuple[str, Sequence[Tile]]]) -> bytes:
    """Draws a PNG of titled rows of tiles."""
    step_x, step_y = TILE + GAP, TILE + 2 * CAPTION + GAP
    columns = max(len(tiles) for _, tiles in rows)
    sheet = Image.new("RGB", (GAP + max(columns, 2) * step_x, GAP + len(rows) * step_y), "white")
    draw = ImageDraw.Draw(sheet)
    for row, (title, tiles) in enumerate(rows):
        y = GAP + row * step_y
        draw.text((GAP, y), title, fill="black", font_size=14)
        for column, (caption, pixels) in enumerate(tiles):
            x, tile = GAP + column * step_x, Image.fromarray(shrink(pixels))
            sheet.paste(tile, (x, y + CAPTION))
            draw.text((x, y + CAPTION + tile.height + 2), caption[-27:], fill="#555", font_size=11)
    out = io.BytesIO()
    mark = PngImagePlugin.PngInfo()
    mark.add_text("Software", _MARK)
    sheet.save(out, "PNG", pnginfo=mark)
    return out.getvalue()


def check_sheet(path: Path, overwrite: bool) -> None:
    """Refuses, ahead of the work, to write a sheet over anything but an earlier sheet."""
    check_named(path, "sheet of pictures", rb".{41}Software\0" + _MARK.encode(), overwrite)
