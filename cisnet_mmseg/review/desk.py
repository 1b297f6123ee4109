"""The photos that are open in the viewer. Every change to one is saved at once."""

import hashlib
import threading
import time
from collections import OrderedDict, deque
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ..errors import InputError
from ..inference.editor import MAX_UNDOS, Editor
from ..inference.inputs import Frame
from ..inference.prediction import Prediction
from ..io.pictures import read_header
from .pictures import photo_of
from .survey import Item, Survey, blank

#: How many photos are kept in memory, and of how many the earlier masks are kept for undoing.
OPEN, REMEMBERED = 3, 200
#: For how many seconds after an edit the processor is kept free for the next.
ATTENTION = 3.0


class Conflict(InputError):
    """The mask on disk is no longer the one that the page shows."""


@dataclass
class _Sheet:
    """One photo's mask as it stands."""

    result: Prediction
    frame: int | None
    stamps: tuple[Any, ...]  #: of its decision's file, and of its map
    editor: Editor | None = None

    def revision(self, item: Item) -> str:
        """Is the same for the same mask and decision, even after a restart."""
        about = repr((self.frame, item.decision and item.decision.kind)).encode()
        return hashlib.sha256(about + np.packbits(self.result.mask).tobytes()).hexdigest()[:16]


class Desk:
    """Any thread may use it."""

    def __init__(self, survey: Survey) -> None:
        self._survey, self._decisions = survey, survey.decisions
        self._sheets: OrderedDict[str, _Sheet] = OrderedDict()
        #: By id, the contents that a decision's file had before each change.
        self._pasts: OrderedDict[str, deque[bytes | None]] = OrderedDict()
        self._lock, self._preparing = threading.RLock(), threading.Lock()
        self._edited = -ATTENTION

    def is_in_use(self) -> bool:
        return time.monotonic() < self._edited + ATTENTION

    def show(self, item: Item) -> dict[str, Any]:
        """Gives an item's row, size and outline. A change must quote its ``revision``."""
        sheet = self._sheet(item, latest=True)
        with self._lock:
            return self._view(item, sheet)

    def prepare(self, item: Item) -> Editor:
        """Runs the backbone, so that a click need not wait for it."""
        with self._preparing:
            sheet = self._sheet(item)
            if editor := sheet.editor:
                return editor
            predictor, shown = self._survey.predictor(), sheet.result
            start = shown.probability if shown.threshold == predictor.threshold else shown.mask
            editor = predictor.edit(self._frame(item, sheet), start)
            with self._lock:
                sheet.editor = editor if sheet.result is shown else None
            return editor

    def edit(self, item: Item, revision: str, change: Callable[[Editor], Any]) -> dict[str, Any]:
        """Applies one of the editor's methods."""
        self._edited = time.monotonic()
        editor = self.prepare(item)
        with self._lock:
            sheet = self._checked(item, revision)
            if sheet.editor is not editor:
                raise _conflict()
            change(editor)
            self._edited = time.monotonic()
            try:
                return self._save(item, sheet, "corrected", editor.prediction)
            except BaseException:
                editor.undo()
                raise

    def judge(self, item: Item, revision: str, action: str) -> dict[str, Any]:
        """Applies ``"accept"``, ``"nothing"``, ``"undo"``, or ``"reset"`` to no decision."""
        self._sheet(item)
        with self._lock:
            sheet = self._checked(item, revision)
            if action == "nothing":
                sheet.editor = None
                return self._save(item, sheet, "nothing", blank(sheet.result.mask.shape))
            if action == "accept" and not item.decision:
                sheet.editor = None
                return self._save(item, sheet, "accepted", sheet.result)
            if action == "reset" and item.decision:
                self._store(item, sheet, None)
                del self._sheets[item.id]
            elif action == "undo" and (past := self._pasts.get(item.id)):
                self._store(item, sheet, past[-1], remember=False)
                past.pop()
                if sheet.editor and sheet.editor.can_undo:
                    sheet.result = sheet.editor.undo()
                else:
                    del self._sheets[item.id]
        return self.show(item)

    def _checked(self, item: Item, revision: str) -> _Sheet:
        sheet = self._sheets.get(item.id)
        is_on_disk = sheet and sheet.stamps[0] == self._stamps(item)[0]
        if not (sheet and is_on_disk and sheet.revision(item) == revision):
            raise _conflict()
        return sheet

    def _save(self, item: Item, sheet: _Sheet, kind: str, result: Prediction) -> dict[str, Any]:
        self._store(item, sheet, self._decisions.encode(item.input, kind, result))
        sheet.result = result
        return self._view(item, sheet)

    def _store(
        self, item: Item, sheet: _Sheet, content: bytes | None, remember: bool = True
    ) -> None:
        path = self._decisions.path(item.input, sheet.frame)
        before = path.read_bytes() if path.exists() else None
        rgb = None if sheet.frame is None or before else self._frame(item, sheet).decode().rgb
        self._decisions.store(item.input, sheet.frame, content, rgb)
        if remember:
            past = self._pasts.get(item.id, deque(maxlen=MAX_UNDOS))
            past.append(before)
            _keep(self._pasts, item.id, past, REMEMBERED)
        self._survey.decide(item)
        sheet.stamps = self._stamps(item)

    def _frame(self, item: Item, sheet: _Sheet) -> Frame:
        if sheet.frame is not None and (rgb := sheet.result.image) is not None:
            return Frame.of_pixels(rgb)
        return Frame.of_photo(photo_of(self._survey, item, sheet.frame))

    def _stamps(self, item: Item) -> tuple[Any, ...]:
        mask = self._decisions.path(item.input, item.frame)
        return _stamp(mask), None if item.decision else _stamp(self._survey.map_path(item))

    def _sheet(self, item: Item, latest: bool = False) -> _Sheet:
        """Unless the ``latest`` is wanted, a new prediction does not replace the one on show."""
        if item.error or item.input.stamp() != item.stamp:
            gone = f"{item.input.file} has changed or is gone. Start `cisnet review` again."
            raise InputError(item.error or gone)
        if item.frame is not None and not (item.best or item.decision):
            raise InputError("This video has not been predicted yet. Come back to it later.")
        with self._lock:
            self._survey.decide(item)
            stamps, frame, known = self._stamps(item), item.frame, self._sheets.get(item.id)
            count = 1 + latest
            if known and known.frame == frame and known.stamps[:count] == stamps[:count]:
                return known
        sheet = _Sheet(self._result(item, frame), frame, stamps)  # which may run the model
        with self._lock:
            if (other := self._sheets.get(item.id)) and other is not known:
                return other
            _keep(self._sheets, item.id, sheet, OPEN)
        return sheet

    def _result(self, item: Item, frame: int | None) -> Prediction:
        if item.decision:
            mask = self._decisions.read(item.input, frame)
            if frame is None and mask.shape != read_header(item.input.file).shape:
                path = self._decisions.path(item.input, frame)
                raise InputError(f"{path} is not of its photo's size. Resize it, or delete it.")
            return Prediction(mask)
        if stored := self._survey.result(item):
            return stored
        photo = Frame.of_photo(photo_of(self._survey, item, frame))
        return self._survey.predictor()(photo)

    def _view(self, item: Item, sheet: _Sheet) -> dict[str, Any]:
        height, width = sheet.result.mask.shape
        return item.row() | dict(
            width=width,
            height=height,
            outline=_outline(sheet.result),
            revision=sheet.revision(item),
            can_undo=bool(self._pasts.get(item.id)),
        )


def _outline(result: Prediction) -> str:
    """An SVG path through the centres of the mask's outermost pixels."""
    if not result.objects:
        return ""
    rings = cv2.findContours(result.mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    return "".join(f"M{' '.join(map(str, ring.ravel().tolist()))}Z" for ring in rings)


def _stamp(path: Path | None) -> tuple[int, ...] | None:
    if not (path and path.exists()):
        return None
    about = path.stat()
    return about.st_ino, about.st_size, about.st_mtime_ns


def _keep(kept: OrderedDict, key: str, value: Any, most: int) -> None:
    kept[key] = value
    kept.move_to_end(key)
    if len(kept) > most:
        kept.popitem(last=False)


def _conflict() -> Conflict:
    return Conflict("This mask was changed elsewhere, so your last step was not applied.")
