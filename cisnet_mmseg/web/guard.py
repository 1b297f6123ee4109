"""Keeps other web pages, and people without the token, away from the server."""

import secrets
from contextlib import suppress
from ipaddress import ip_address

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
#: How a browser asks for a page that its user opens, perhaps by a link on another one.
_OPENING = {"sec-fetch-mode": "navigate", "sec-fetch-dest": "document"}


def is_loopback(host: str) -> bool:
    """Whether only this machine can be reached under that name."""
    with suppress(ValueError):
        return ip_address(host.strip("[]")).is_loopback
    return host.lower() == "localhost"


class Guard:
    """With no ``token``, a request must name this machine, as no other site's page can make it."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self.app, self.token = app, token
        # Cookies are shared between a host's ports, and so between its servers.
        self.cookie = f"cisnet-{secrets.token_hex(4)}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request = Request(scope)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Cache-Control", "no-store")
                if self._is_token(request.query_params.get("token")):
                    cookie = f"{self.cookie}={self.token}; Path=/; HttpOnly; SameSite=Strict"
                    headers.append("Set-Cookie", cookie)
            await send(message)

        await (self._refusal(request) or self.app)(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> JSONResponse | None:
        headers = request.headers
        host = headers.get("host", "")
        name, _, port = host.rpartition(":")
        if not self.token and not is_loopback(name if port.isdecimal() else host):
            return _error(403, "Use the address localhost, or start the server with a token.")
        is_opening = request.scope["path"] == "/" and _OPENING.items() <= dict(headers).items()
        is_foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        if (is_foreign and not is_opening) or headers.get("origin") not in (
            None,
            f"http://{host}",
            f"https://{host}",
        ):
            return _error(403, "Requests from other web pages are refused.")
        given = (
            headers.get("authorization", "").removeprefix("Bearer "),
            request.cookies.get(self.cookie),
            request.query_params.get("token"),
        )
        if self.token and not any(map(self._is_token, given)):
            message = "Open the address that the server printed, or send its token as a Bearer."
            return _error(401, message, {"WWW-Authenticate": "Bearer"})
        return None

    def _is_token(self, text: str | None) -> bool:
        return bool(self.token and text) and secrets.compare_digest(
            str(text).encode(errors="replace"), str(self.token).encode()
        )


def _error(status: int, message: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse(dict(detail=message), status, headers)
