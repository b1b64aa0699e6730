"""Rejects requests from other origins' pages, and adds security headers to every response."""

from collections.abc import Collection
from http import HTTPStatus

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from parser.server.dispatch import Rejection

_RESPONSE_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        b"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-cache"),
]


class OriginMiddleware:
    """CORS only hides a response: without this, any page could still make the server work."""

    def __init__(self, app: ASGIApp, allowed_origins: Collection[str]) -> None:
        self._app, self._allowed_origins = app, allowed_origins

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_RESPONSE_HEADERS]
            await send(message)

        app = self._app
        if not self._is_allowed(Headers(scope=scope)):
            text = "this origin is not allowed; start the server with --allow-origin\n"
            app = Rejection(text, HTTPStatus.FORBIDDEN, media_type="text/plain")
        await app(scope, receive, send_with_headers)

    def _is_allowed(self, headers: Headers) -> bool:
        if "*" in self._allowed_origins:
            return True
        if origin := headers.get("origin"):
            is_same_origin = origin.partition("://")[2] == headers.get("host")
            return is_same_origin or origin in self._allowed_origins
        # A request for an image or a frame has no Origin. Following a link is allowed.
        is_cross_origin = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        return not is_cross_origin or headers.get("sec-fetch-dest") == "document"
