"""Where in a training image the search would look: at an object, or at something else."""

import cv2
import numpy as np

from ..inference.boxes import Box

#: The least share of each side that a crop of the background takes.
MIN_BACKGROUND = 0.15


def object_box(mask: np.ndarray, rng: np.random.Generator) -> Box | None:
    """Gives the box of all the objects or of one, or None if the mask has none."""
    count, _, stats, _ = cv2.connectedComponentsWithStats((mask == 1).view(np.uint8))
    if count < 2:
        return None
    areas = stats[1:, 4] ** 2.0  # so that a stray pixel is hardly ever chosen
    one = stats[1 + rng.choice(count - 1, p=areas / areas.sum()), :4]
    return Box.of_rect(one if rng.random() < 0.5 else cv2.boundingRect((mask == 1).view(np.uint8)))


def background_box(mask: np.ndarray, rng: np.random.Generator) -> Box | None:
    """Gives a large box with nothing but background in it, or None if there is no room for one."""
    boxes = _free_boxes(mask, rng, 1.0)
    return max(boxes, key=lambda box: box.area, default=None)


def distractor_box(image: np.ndarray, mask: np.ndarray, rng: np.random.Generator) -> Box | None:
    """Gives a box of background whose middle stands out from its rim, as a stone or a leaf does."""

    def contrast(box: Box) -> float:
        cells = cv2.resize(small[_scaled(box, scale).pixels], (4, 4), interpolation=cv2.INTER_AREA)
        middle = cells[1:3, 1:3].mean(axis=(0, 1))
        return float(np.percentile(np.linalg.norm(cells - middle, axis=2), 40) * box.area**0.25)

    scale = min(256 / max(mask.shape), 1)
    small = cv2.resize(image, _scaled(Box.of_image(mask.shape), scale)[2:])
    return max(_free_boxes(mask, rng, 0.6)[:24], key=contrast, default=None)


def _scaled(box: Box, scale: float) -> Box:
    left, top = int(box.left * scale), int(box.top * scale)
    return Box(
        left, top, max(int(box.right * scale), left + 1), max(int(box.bottom * scale), top + 1)
    )


def _free_boxes(mask: np.ndarray, rng: np.random.Generator, largest: float) -> list[Box]:
    """Draws boxes at random, and keeps those that touch no label."""
    sums, sides = cv2.integral((mask > 0).view(np.uint8)), np.array(mask.shape[::-1])
    shares = rng.uniform(MIN_BACKGROUND, largest, (300, 1)) * rng.uniform(0.7, 1.4, (300, 2))
    sizes = np.ceil(shares.clip(max=1) * sides).astype(int)
    starts = rng.integers(0, sides - sizes + 1)
    (left, top), (right, bottom) = starts.T, (starts + sizes).T
    labelled = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
    return [Box(*box) for box in np.c_[starts, starts + sizes][labelled == 0].tolist()]
