"""Follows objects through a video, with far fewer looks than a search of every frame takes."""

import itertools
from collections.abc import Callable

import cv2
import numpy as np

from .boxes import Box
from .findings import Candidate, Findings, Layer
from .network import Look, Network
from .search import Search

#: The least and the most seconds between two looks at known objects. The frames between follow
#: their motion, and the interval is set so that a look corrects about ``DRIFT`` of their masks.
FOLLOW_EVERY = (0.06, 0.24)
DRIFT = 0.12
#: The seconds between two searches of the whole frame for new objects.
SEARCH_EVERY = 0.45
#: A rejected candidate is followed down to this share of ``min_confidence``, as it may recover.
KEEP = 0.5
#: An object that was hidden for no more than these seconds gets its id back.
MEMORY = 1.0
FLOW_SIDE = 160


class Tracker:
    """Takes one video's frames in order. ``first_look`` gives the network's look at a whole one."""

    def __init__(
        self, search: Search, network: Network, first_look: Callable[[np.ndarray], Look]
    ) -> None:
        self.search, self.network, self.first_look = search, network, first_look
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
        self._flow.setFinestScale(0)
        self._flow.setPatchStride(4)
        self._interval = FOLLOW_EVERY[0]
        self._grey: np.ndarray = np.zeros((0, 0), np.uint8)
        self._known: list[Candidate] = []
        self._time = self._followed = self._searched = -np.inf
        self._seen: dict[int, tuple[Box, float]] = {}  #: by id: where, and when last
        self._new_ids = itertools.count(1)

    def __call__(self, rgb: np.ndarray, time: float) -> tuple[Findings, list[int]]:
        """Gives what is in the frame at ``time`` seconds, and an id for each accepted candidate."""
        grey, step = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), time - self._time
        if not 0 <= step <= MEMORY or _is_cut(self._grey, grey):
            self._known, self._seen, self._interval, step = [], {}, FOLLOW_EVERY[0], np.inf
        found = self._moved(grey) if step < SEARCH_EVERY else []
        if found and time - self._followed >= self._interval:
            carried, found = found, self.search.follow(rgb, found, self.network)
            drift = _disagreement(carried, found, Box.of_image(rgb.shape))
            interval = (time - self._followed) * DRIFT / max(drift, 1e-3)
            self._interval, self._followed = float(np.clip(interval, *FOLLOW_EVERY)), time
        if time + step - self._searched > SEARCH_EVERY:
            self._followed = self._followed if found else time
            found = self.search(rgb, self.first_look(rgb), self.network, found).candidates
            self._searched = time
        floor = KEEP * (self.search.min_confidence or 0.5)
        self._known = [x for x in found if x.confidence >= floor]
        self._grey, self._time = grey, time
        findings = Findings(found, self.search.min_confidence)
        return findings, self._identify([x.box for x in findings.accepted], time)

    def _moved(self, grey: np.ndarray) -> list[Candidate]:
        """Carries the known candidates from the last frame into this one, by optical flow."""
        found = []
        for layer in dict.fromkeys(x.layer for x in self._known):
            now, before = (_shrunk(x[layer.window.pixels], FLOW_SIDE) for x in (grey, self._grey))
            logits = layer.scaled({x.label: 1 for x in self._known if x.layer is layer})
            size = np.array(logits.shape[::-1], np.float32)
            flow = self._flow.calc(now, before, None) * (size / FLOW_SIDE)  # type: ignore[call-overload]
            places = cv2.resize(flow, logits.shape[::-1])
            places[..., 0] += np.arange(size[0], dtype=np.float32)
            places[..., 1] += np.arange(size[1], dtype=np.float32)[:, None]
            maps = (
                cv2.remap(x, places, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
                for x in (logits, layer.look.presence)
                if x is not None
            )
            found += Layer(layer.window, Look(*maps), layer.depth).candidates()
        return found

    def _identify(self, boxes: list[Box], time: float) -> list[int]:
        """Gives each box the id of the earlier one that it overlaps most, or a new one."""
        self._seen = {key: x for key, x in self._seen.items() if time - x[1] <= MEMORY}
        pairs = [
            (box.iou(x[0]), i, key) for i, box in enumerate(boxes) for key, x in self._seen.items()
        ]
        ids: dict[int, int] = {}
        for overlap, i, key in sorted(pairs, reverse=True):
            if overlap > 0.05 and i not in ids and key not in ids.values():
                ids[i] = key
        for i, box in enumerate(boxes):
            ids[i] = ids.get(i) or next(self._new_ids)
            self._seen[ids[i]] = box, time
        return [ids[i] for i in range(len(boxes))]


def _disagreement(first: list[Candidate], second: list[Candidate], image: Box) -> float:
    """One minus the IoU of two masks."""
    shape = min(image.height, 512), min(image.width, 512)
    a, b = (Findings(x, 0).probability(image, shape, 0.5) > 0.5 for x in (first, second))
    return int(np.count_nonzero(a ^ b)) / max(int(np.count_nonzero(a | b)), 1)


def _shrunk(grey: np.ndarray, side: int) -> np.ndarray:
    return cv2.resize(grey, (side, side), interpolation=cv2.INTER_AREA)


def _is_cut(before: np.ndarray, now: np.ndarray) -> bool:
    """Whether the two frames have too little in common to be of one shot."""
    if before.shape != now.shape:
        return True
    a, b = (_shrunk(x, 16).astype(np.float32) for x in (before, now))
    return bool(np.abs(a - b).mean() > 40 or (a - b).var() > 0.5 * (a.var() + b.var()) + 4)
