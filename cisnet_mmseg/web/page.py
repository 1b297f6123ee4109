"""The review page's files, and what its scripts ask for."""

import secrets
import threading
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Depends, FastAPI, HTTPException, Response
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field

from ..errors import InputError, printable
from ..inference.editor import Editor
from ..jobs.writers import FORMATS
from ..review.decisions import inside
from ..review.desk import Conflict, Desk
from ..review.export import export, export_layout
from ..review.pictures import SIDES, jpeg_of
from ..review.survey import Item, Survey
from ..review.teacher import Teacher
from .service import answer_with

_STATIC = {path.name: path for path in Path(__file__).with_name("static").iterdir()}
# Python would ask the system for these, and Windows often has the wrong one for scripts.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


class Change(BaseModel):
    """One step in the viewer. ``points`` are a click's one, a box's two corners, or a stroke."""

    revision: str
    action: Literal["accept", "nothing", "undo", "reset", "click", "box", "paint"]
    points: list[tuple[float, float]] = Field([], max_length=20_000)
    positive: bool = True
    radius: float = 1

    def apply(self, editor: Editor) -> None:
        if self.action == "paint":
            editor.paint(self.points, self.radius, self.positive)
        elif len(self.points) != (count := 1 + (self.action == "box")):
            raise InputError(f"A {self.action} takes {count} of `points`.")
        elif self.action == "click":
            editor.click(*self.points[0], self.positive)
        else:
            (left, right), (top, bottom) = map(sorted, zip(*self.points, strict=True))
            editor.box(left, top, right - left, bottom - top)


def add_page(app: FastAPI, survey: Survey, teacher: Teacher) -> None:
    """No address holds a file's name: a photo is known by its id alone."""
    desk, api = Desk(survey), APIRouter(prefix="/api")
    run = secrets.token_hex(4)  # tells the page that the server was started again
    exporting, decoding = threading.Lock(), threading.Semaphore(3)
    survey.is_busy = lambda: desk.is_in_use() or teacher.is_training() or exporting.locked()
    answer_with(app, Conflict, 409)

    async def find(id: str) -> Item:
        if not (item := survey.items.get(id)):
            raise HTTPException(404, "There is no such photo.")
        return item

    Found = Annotated[Item, Depends(find)]

    @api.get("/survey")
    def changes(since: int = 0, of: str = "") -> dict[str, Any]:
        about = dict(run=run, photos=printable(str(survey.photos)), training=teacher.status())
        return survey.changes(since if of == run else 0) | about

    @api.post("/predict-again")
    def predict_again() -> None:
        survey.predict_again(survey.model)

    @api.get("/items/{id}")
    def show(item: Found) -> dict[str, Any]:
        return desk.show(item)

    @api.get("/items/{id}/{size}")
    def picture(
        item: Found, size: Literal["thumbnail", "image"], frame: int | None = None
    ) -> Response:
        with decoding:
            content = jpeg_of(survey, item, frame, SIDES[size])
        return Response(content, 200, {"Cache-Control": "private, max-age=3600"}, "image/jpeg")

    @api.post("/items/{id}/prepare")
    def prepare(item: Found) -> None:
        desk.prepare(item)

    @api.post("/items/{id}")
    def change(item: Found, step: Change) -> dict[str, Any]:
        if step.action in ("click", "box", "paint"):
            return desk.edit(item, step.revision, step.apply)
        return desk.judge(item, step.revision, step.action)

    @api.post("/training/{action}")
    def training(action: Literal["start", "cancel", "use"]) -> None:
        dict(start=teacher.start, cancel=teacher.cancel, use=teacher.use)[action]()

    @api.post("/export")
    def write_export(formats: Annotated[list[str], Body()]) -> dict[str, Any]:
        if not set(formats) <= set(FORMATS):
            raise InputError(f"The formats are {', '.join(FORMATS)}.")
        with exporting:
            return export(survey, formats)

    @api.get("/export/{kind}")
    def download(kind: str) -> Response:
        path = export_layout(survey, FORMATS).summaries().get(kind)
        if not (path and path.is_file()):
            raise HTTPException(404, "That file has not been exported.")
        return FileResponse(inside(path, survey.out), filename=path.name)

    @app.get("/", include_in_schema=False)
    @app.get("/static/{name}", include_in_schema=False)
    def static(name: str = "index.html") -> Response:
        if not (path := _STATIC.get(name)):
            raise HTTPException(404, "There is no such file.")
        return Response(path.read_bytes(), media_type=_TYPES.get(path.suffix))

    app.include_router(api, include_in_schema=False)
