"""Admits requests, reads their bodies, and runs their handlers outside the event loop."""

import asyncio
import contextlib
import logging
import re
import traceback
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from parser.errors import InputError, MissingExtraError
from parser.server import limits
from parser.server.openapi import ErrorResponse

# Takes a request and its body. Returns encoded JSON, or a value to encode.
type Handler = Callable[[Request, bytes], object]

_JSON = "application/json"
_DRAIN_TIMEOUT_SECONDS = 5
_COMMAND_OPTION = re.compile(r"--(model|format|input-format) (?=[a-z])")
_PYTHON_ADVICE = re.compile(r" \(in Python, .*\)$")

log = logging.getLogger("cubeparse")


class Rejection(Response):
    """A response to a request whose body is unread.

    Closing a socket with unread data resets it, and a client that is still sending would then
    miss the response. The rest of the body is therefore discarded after the response is sent.
    """

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = [*self.raw_headers, (b"connection", b"close")]
        await send({"type": "http.response.start", "status": self.status_code, "headers": headers})
        await send({"type": "http.response.body", "body": self.body, "more_body": True})
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_DRAIN_TIMEOUT_SECONDS):
                while (await receive()).get("more_body"):
                    pass
        await send({"type": "http.response.body"})


class Dispatcher:
    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(limits.MAX_RUNNING_REQUESTS, "cubeparse-request")
        self._pending_count = 0  # Only the event loop uses it.

    def create_endpoint(
        self, handler: Handler, error_type: str = _JSON
    ) -> Callable[[Request], Awaitable[Response]]:
        """`error_type` is the media type of error responses: JSON or plain text."""

        def encode_error(message: str) -> bytes:
            if error_type == _JSON:
                return msgspec.json.encode(ErrorResponse(message))
            return f"{message}\n".encode(errors="replace")

        async def respond(request: Request) -> Response:
            try:
                return Response(await self._run_handler(handler, request), media_type=_JSON)
            except HTTPException as error:
                body = encode_error(error.detail)
                return Rejection(body, error.status_code, error.headers, error_type)
            except (InputError, MissingExtraError, ClientDisconnect) as error:
                status, message = HTTPStatus.BAD_REQUEST, _format_message(error)
            except Exception as error:
                # The exception's message may quote the input, so only its type is logged.
                frames = "".join(traceback.format_tb(error.__traceback__))
                log.error("cubeparse: %s in a request\n%s", type(error).__name__, frames)
                status, message = HTTPStatus.INTERNAL_SERVER_ERROR, "internal error; see the log"
            return Response(encode_error(message), status, media_type=error_type)

        return respond

    async def _run_handler(self, handler: Handler, request: Request) -> bytes:
        if self._pending_count >= limits.MAX_PENDING_REQUESTS:
            raise HTTPException(
                HTTPStatus.SERVICE_UNAVAILABLE,
                f"the server has {self._pending_count} pending requests; retry later",
                {"Retry-After": "1"},
            )
        self._pending_count += 1
        try:
            body = await _read_body(request)
            return await asyncio.get_running_loop().run_in_executor(
                self._pool, _call_handler, handler, request, body
            )
        finally:
            self._pending_count -= 1


def _call_handler(handler: Handler, request: Request, body: bytes) -> bytes:
    result = handler(request, body)
    return result if isinstance(result, bytes) else msgspec.json.encode(result)


async def _read_body(request: Request) -> bytes:
    _check_body_size(int(request.headers.get("content-length", 0)))
    body = bytearray()
    try:
        async with asyncio.timeout(limits.UPLOAD_TIMEOUT_SECONDS):
            async for data in request.stream():
                body += data
                _check_body_size(len(body))
    except TimeoutError:
        message = f"the body did not arrive within {limits.UPLOAD_TIMEOUT_SECONDS} seconds"
        raise HTTPException(HTTPStatus.REQUEST_TIMEOUT, message) from None
    return bytes(body)


def _check_body_size(byte_count: int) -> None:
    if byte_count > limits.MAX_BODY_BYTES:
        raise HTTPException(
            HTTPStatus.CONTENT_TOO_LARGE,
            f"a request may have at most {limits.MAX_BODY_BYTES >> 20} MB; "
            "split the input, or use `cubeparse parse`",
        )


def _format_message(error: Exception) -> str:
    """Rewrite the library's advice, such as `--model en`, as request parameters."""
    message = _PYTHON_ADVICE.sub("", str(error))
    return _COMMAND_OPTION.sub(lambda match: f"{match[1].replace('-', '_')}=", message)
