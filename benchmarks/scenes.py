"""Scenes that CAMO lacks, made from photos that no model was trained on."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from cisnet_mmseg.data.root import DataRoot
from cisnet_mmseg.data.scenes import bsds500, holds_object
from cisnet_mmseg.data.splits import hold_out
from cisnet_mmseg.inference.boxes import Box
from cisnet_mmseg.io.images import read_image
from cisnet_mmseg.io.masks import resize_mask

CELL = 256
COUNT = 60  # grids and landscapes, at least
#: The test photos whose strip shows an unmasked animal or person, or a picture of one. They were
#: model-labelled, from the strips alone.
BYSTANDERS = {f"camourflage_{n:05}" for n in (807, 1014, 1126, 1128, 1145, 1194, 1247)}


class Scene(NamedTuple):
    image: np.ndarray
    mask: np.ndarray | None  #: None where there is an object whose place is not known
    bystander: bool = False  #: whether the mask leaves out something that a model should mark


def make_scenes(root: Path, holdout: float | None) -> dict[str, list[Scene]]:
    """Takes the test photos or, for choosing a recipe, that share of the training photos."""
    split, rng = "train" if holdout else "test", np.random.default_rng(0)
    camo, bsds = DataRoot(root).load("CAMO", split, []).pairing.checked(), bsds500(root, split)
    if holdout:
        camo, bsds = hold_out(camo, holdout)[1], hold_out(bsds, holdout)[1]
    photos, strips = [], []
    for pair in camo:
        image = read_image(pair.image)
        mask = resize_mask(pair.read_mask().view(np.uint8), image.shape)
        photos.append(Scene(image, mask))
        if (strip := _strip(image, mask)) is not None:
            strips.append(_empty(strip)._replace(bystander=pair.name in BYSTANDERS))
    empty = [_empty(read_image(pair.image)) for pair in bsds if not holds_object(pair)]
    occupied = [Scene(read_image(pair.image), None) for pair in bsds if holds_object(pair)]
    some = photos[:: max(len(photos) // COUNT, 1)]
    return {
        "CAMO": photos,
        "CAMO's backgrounds": strips,
        "BSDS500, with an object": occupied,
        "BSDS500, empty": empty,
        "Grids": [_grid(photo, strips, rng) for photo in some],
        "Landscapes": [_landscape(x, empty[rng.integers(len(empty))], rng) for x in some if empty],
        "Night, with an object": [_night(x, rng) for x in occupied[::2]],
        "Night, empty": [_night(x, rng) for x in strips[::4] + empty],
    }


def _empty(image: np.ndarray) -> Scene:
    return Scene(image, np.zeros(image.shape[:2], np.uint8))


def _strip(image: np.ndarray, mask: np.ndarray) -> np.ndarray | None:
    """The widest strip beside the object, if that is a third of the image."""
    x, y, w, h = cv2.boundingRect(mask)
    strip = max(image[:y], image[y + h :], image[:, :x], image[:, x + w :], key=np.size)
    return strip.copy() if 3 * strip.size >= image.size else None


def _grid(photo: Scene, strips: list[Scene], rng: np.random.Generator) -> Scene:
    """The photo in a random cell of a 3 x 3 grid of backgrounds."""

    def join(cells: tuple[np.ndarray, ...]) -> np.ndarray:
        small = [cv2.resize(cell, (CELL, CELL), interpolation=cv2.INTER_AREA) for cell in cells]
        return np.vstack([np.hstack(small[i : i + 3]) for i in (0, 3, 6)])

    cells = [strips[i] for i in rng.choice(len(strips), 9, replace=False)]
    cells[rng.integers(9)] = photo
    images, masks, bystanders = zip(*cells, strict=True)
    return Scene(join(images), join(masks), any(bystanders))


def _landscape(photo: Scene, ground: Scene, rng: np.random.Generator) -> Scene:
    """The object over 0.5% of an enlarged empty scene. Training blends in another way."""
    scene = cv2.resize(ground.image, None, fx=3, fy=3, interpolation=cv2.INTER_CUBIC)
    crop = Box.of_rect(cv2.boundingRect(photo.mask)).window(0.3, Box.of_image(photo.mask.shape))
    scale = np.sqrt(0.005 * scene.size / 3 / photo.mask.sum())
    scale = min(scale, 0.5 * min(scene.shape[:2]) / max(crop.width, crop.height))
    width, height = (2 * round(scale * side / 2) for side in (crop.width, crop.height))
    piece = cv2.resize(photo.image[crop.pixels], (width, height), interpolation=cv2.INTER_AREA)
    left = rng.integers(2, scene.shape[1] - width - 2)
    top = rng.integers(len(scene) // 3, len(scene) - height - 2)
    centre = int(left + width // 2), int(top + height // 2)
    image = cv2.seamlessClone(piece, scene, np.full_like(piece, 255), centre, cv2.NORMAL_CLONE)
    mask = np.zeros(scene.shape[:2], np.uint8)
    mask[top : top + height, left : left + width] = resize_mask(
        photo.mask[crop.pixels], piece.shape
    )
    return Scene(image, mask)


def _night(scene: Scene, rng: np.random.Generator) -> Scene:
    """Grey, dim towards the top and noisy, with a camera trap's line of text."""
    grey = cv2.cvtColor(scene.image, cv2.COLOR_RGB2GRAY)
    grey = grey * np.linspace(0.15, 0.9, len(grey))[:, None] + rng.normal(0, 5, grey.shape)
    image = np.dstack([grey.clip(0, 255).astype(np.uint8)] * 3)
    bar = max(len(image) // 20, 1)
    image[-bar:] = 0
    cv2.putText(image, "CAM 07  02:14:55  4C", (5, len(image) - 2), 0, bar / 32, (255,) * 3)
    return scene._replace(image=image)
