"""The application: an image in, and its result out."""

from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import Any, Literal

import anyio
from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect

from .. import __version__
from ..errors import ImageError, InputError, ModelError, printable
from ..inference.inputs import Frame
from ..inference.predictor import Predictor
from ..jobs.writers import PNGS
from .guard import Guard


@dataclass(frozen=True)
class Limits:
    """What the server accepts."""

    megabytes: int = 50  #: of one upload
    megapixels: int = 100
    requests: int = 32  #: under way at one time, of which two are worked on
    seconds: float = 60  #: for an upload to arrive


class FoundObject(BaseModel):
    """One connected part of the mask."""

    box: list[int] = Field(description="x, y, width and height, in pixels")
    area: int
    confidence: float


class Result(BaseModel):
    """What was found in the image."""

    width: int
    height: int
    score: float = Field(description="The probability that the image holds an object")
    objects: list[FoundObject]


_BINARY = dict(type="string", format="binary")
_UPLOAD = {
    "application/octet-stream": dict(schema=_BINARY),
    "multipart/form-data": dict(schema=dict(type="object", properties=dict(image=_BINARY))),
}


def make_app(predictor: Callable[[], Predictor], token: str | None, limits: Limits) -> FastAPI:
    """Every error is JSON, with its cause under ``detail``."""
    # FastAPI's own pages of documentation would fetch scripts from the network.
    app = FastAPI(title="cisnet-mmseg", version=__version__, docs_url=None, redoc_url=None)
    app.add_middleware(Guard, token=token)
    statuses = {ImageError: 422, ModelError: 500, InputError: 400, OSError: 500}
    for kind, status in (statuses | {RequestValidationError: 422}).items():
        answer_with(app, kind, status)
    under_way, workers = 0, anyio.Semaphore(2)
    responses: dict[int | str, dict[str, Any]] = {
        200: dict(content={"image/png": dict(schema=_BINARY)}),
        400: dict(description="The request holds no image, or several"),
        408: dict(description=f"The upload took over {limits.seconds:g} seconds"),
        413: dict(description=f"Over {limits.megabytes} MB or {limits.megapixels} megapixels"),
        422: dict(description="The image cannot be read, or the output is unknown"),
        503: dict(description=f"{limits.requests} requests are under way. Try again"),
    }

    def respond(content: bytes, output: str) -> Response:
        frame = Frame.of_file(content)
        if frame.pixels > limits.megapixels * 10**6:
            raise HTTPException(413, f"The image has over {limits.megapixels} megapixels.")
        result = predictor()(frame)
        if output == "json":
            return Response(result.to_json(), media_type="application/json")
        headers = {"X-Score": str(result.score)}
        return Response(b"".join(PNGS[output](result)), 200, headers, "image/png")

    @app.post(
        "/predict",
        response_model=Result,
        responses=responses,
        openapi_extra=dict(requestBody=dict(required=True, content=_UPLOAD)),
    )
    async def predict(
        request: Request, output: Literal["json", "map", "mask", "overlay", "cutout"] = "json"
    ) -> Response:
        """Finds the objects in one image, which is the whole body or a form's one file."""
        nonlocal under_way
        if under_way >= limits.requests:
            raise HTTPException(503, "The server is busy. Try again.", {"Retry-After": "1"})
        under_way += 1
        try:
            content = await _image_in(request, limits)
            async with workers:
                if await request.is_disconnected():
                    raise HTTPException(400, "The client has left.")
                return await anyio.to_thread.run_sync(respond, content, output)
        finally:
            under_way -= 1

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers at once, however busy the server is."""
        return dict(status="ok", version=__version__)

    return app


def answer_with(app: FastAPI, kind: type[Exception], status: int) -> None:
    """Turns that kind of error into a response."""

    async def handle(_: Request, error: Exception) -> Response:
        text = str(error)
        if isinstance(error, RequestValidationError):
            text = " ".join(f"{x['loc'][-1]}: {x['msg']}." for x in error.errors())
        return JSONResponse(dict(detail="\n".join(map(printable, text.split("\n")))), status)

    app.add_exception_handler(kind, handle)


async def _image_in(request: Request, limits: Limits) -> bytes:
    most = limits.megabytes * 10**6
    too_large = HTTPException(413, f"The upload is over the limit of {limits.megabytes} MB.")

    async def chunks() -> AsyncIterator[bytes]:
        size = 0
        async for chunk in request.stream():
            if (size := size + len(chunk)) > most:
                raise too_large
            yield chunk

    if int(request.headers.get("content-length", 0)) > most:
        raise too_large
    try:
        with anyio.fail_after(limits.seconds):
            if request.headers.get("content-type", "").lower().startswith("multipart/"):
                content = await _file_in_form(request, chunks())
            else:
                content = b"".join([chunk async for chunk in chunks()])
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, f"The upload did not arrive in {limits.seconds:g} s.") from None
    if not content:
        raise InputError("There is no image. Send its bytes as the body, or as a form's file.")
    return content


async def _file_in_form(request: Request, chunks: Any) -> bytes:
    try:
        form = await MultiPartParser(request.headers, chunks, max_files=1).parse()
    except (MultiPartException, ValueError) as error:
        raise InputError(
            f"The form must hold one file: {getattr(error, 'message', error)}"
        ) from None
    try:
        files = [value for _, value in form.multi_items() if isinstance(value, UploadFile)]
        return await files[0].read() if files else b""
    finally:
        await form.close()
