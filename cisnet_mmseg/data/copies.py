"""Finds the images that show the same scene: copies, bursts and neighbouring video frames."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from ..errors import InputError
from ..io.images import MOST_LOST, to_photo
from ..io.jpeg import load_to_the_end
from ..io.pictures import opened
from ..parallel import default_workers, ordered_map
from .likeness import SIDE, Thumbnail, same_scene, texture

COARSE = 16  # the side of the thumbnails by which candidates are looked for
ROUNDS, LEAF = 12, 1024


def group_copies(files: Sequence[str]) -> list[list[int]]:
    """Groups images that show the same scene, as lists of indices. Each is in one group.

    Example: ``group_copies(["a.jpg", "b.jpg", "a small.jpg"]) == [[0, 2], [1]]``
    """
    stats = (Path(file).stat() for file in files)
    numbers = _group_files(tuple(files), tuple((s.st_ino, s.st_size, s.st_mtime_ns) for s in stats))
    groups: dict[int, list[int]] = {}
    for index, number in enumerate(numbers.tolist()):
        groups.setdefault(number, []).append(index)
    return list(groups.values())


@lru_cache(maxsize=1)  # a run asks once for training and once for validation
def _group_files(files: tuple[str, ...], _versions: object) -> np.ndarray:
    order = sorted(range(len(files)), key=lambda i: _in_counting_order(files[i]))
    thumbnails = list(ordered_map(_thumbnail, (files[i] for i in order), default_workers()))
    # Roboflow names each augmented copy of a photo <photo>.rf.<hash>.
    origins = [re.sub(r"\.rf\.[0-9a-f]+\.\w+$", "", files[i]) for i in order]
    return group_thumbnails(thumbnails, origins)[np.argsort(order)]


def _in_counting_order(name: str) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name)


def _thumbnail(file: str) -> Thumbnail:
    try:
        with opened(file) as image:
            image.draft("L", (2 * SIDE, 2 * SIDE))
            grey = cv2.cvtColor(
                to_photo(load_to_the_end(image, MOST_LOST)[0]).rgb, cv2.COLOR_RGB2GRAY
            )
    except InputError:  # whoever reads it for its pixels names the fault
        grey = np.zeros((SIDE, SIDE), np.uint8)
    return Thumbnail.of(grey)


def group_thumbnails(thumbnails: Sequence[Thumbnail], origins: Sequence[str]) -> np.ndarray:
    """Numbers N thumbnails by scene, as (N,) integers, in time that grows about as N does.

    Each is compared with the next two, and in each round with the likest one of another group
    that it has not met. Those with the same one of ``origins`` are known to belong together.
    """
    count = len(thumbnails)
    groups = Groups(count)

    def compare(a: int, b: int, try_crops: bool) -> None:
        if groups.find(a) != groups.find(b) and same_scene(thumbnails[a], thumbnails[b], try_crops):
            groups.join(a, b)

    coarse = np.empty((count, COARSE, COARSE), np.float32)
    first: dict[object, int] = {}
    for i, (grey, _) in enumerate(thumbnails):
        small = texture(cv2.resize(grey, (COARSE, COARSE), interpolation=cv2.INTER_AREA), 3)
        coarse[i] = small / max(float(np.linalg.norm(small)), 1e-6)
        for key in (origins[i], grey.tobytes()):
            groups.join(i, first.setdefault(key, i))
        for earlier in range(max(i - 2, 0), i):
            compare(earlier, i, try_crops=False)

    # A mirror keeps the first of these and negates the second.
    left, right = coarse[..., : COARSE // 2], coarse[..., : COARSE // 2 - 1 : -1]
    even, odd = (part.reshape(count, COARSE**2 // 2) for part in (left + right, left - right))
    rng = np.random.default_rng(0)
    tried = np.arange(count)[:, None].repeat(ROUNDS, axis=1)
    for turn in range(ROUNDS):
        numbers = groups.numbers()
        for leaf in map(np.sort, _leaves(even, rng.permutation(count), rng)):
            alike = even[leaf] @ even[leaf].T + np.abs(odd[leaf] @ odd[leaf].T)
            alike[numbers[leaf, None] == numbers[leaf]] = -np.inf
            columns = np.searchsorted(leaf, tried[leaf]).clip(max=len(leaf) - 1)
            again = leaf[columns] == tried[leaf]
            alike[np.nonzero(again)[0], columns[again]] = -np.inf
            tried[leaf, turn] = leaf[alike.argmax(axis=1)]
            for a in leaf[alike.max(axis=1) > -np.inf].tolist():
                compare(a, int(tried[a, turn]), try_crops=turn == 0)
    return groups.numbers()


def _leaves(points: np.ndarray, rows: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Halves the rows along random directions, so that near points mostly stay together."""
    if len(rows) > LEAF:
        ends = points[rng.choice(rows, 2, replace=False)]
        order = np.argsort(points[rows] @ (ends[0] - ends[1]), kind="stable")
        for half in np.array_split(rows[order], 2):
            yield from _leaves(points, half, rng)
    elif len(rows):
        yield rows


class Groups:
    """Disjoint sets of the numbers below ``count``."""

    def __init__(self, count: int) -> None:
        self._parents = list(range(count))

    def find(self, item: int) -> int:
        """Gives the lowest member of the item's group."""
        parents = self._parents
        while parents[item] != item:
            parents[item] = item = parents[parents[item]]
        return item

    def join(self, a: int, b: int) -> None:
        """Merges two items' groups."""
        low, high = sorted((self.find(a), self.find(b)))
        self._parents[high] = low

    def numbers(self) -> np.ndarray:
        """Gives each item's group, as (count,) integers."""
        return np.array([self.find(item) for item in range(len(self._parents))], int)
