"""The ASGI application, and the server that runs it."""

import codecs
import contextlib
import ipaddress
import logging
import socket
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from parser.errors import InputError
from parser.server import limits, page, udpipe
from parser.server.dispatch import Dispatcher
from parser.server.forms import decode_form
from parser.server.models import ModelRegistry
from parser.server.openapi import HealthResponse, describe_api
from parser.server.parse import ParseRequest, parse_request
from parser.server.security import OriginMiddleware
from parser.server.service import Service

_STATIC_DIRECTORY = Path(__file__).parent / "static"
_LOOPBACK_HOSTS = "localhost", "127.0.0.1", "[::1]"

log = logging.getLogger("cubeparse")


def create_app(
    service: Service, allowed_hosts: Sequence[str], allowed_origins: Sequence[str]
) -> Starlette:
    create_endpoint = Dispatcher().create_endpoint

    def create_json_route[T](
        path: str, request_type: type[T], handler: Callable[[Service, T], object]
    ) -> Route:
        decoder = msgspec.json.Decoder(request_type)
        endpoint = create_endpoint(lambda _, body: handler(service, _decode_json(decoder, body)))
        return Route(path, endpoint, methods=["POST"])

    def process_form(request: Request, body: bytes) -> bytes:
        content_type = request.headers.get("content-type", "")
        form = decode_form(request.scope["query_string"], content_type, body)
        return udpipe.process_form(service, form)

    async def send_page(_: Request) -> Response:
        return FileResponse(_STATIC_DIRECTORY / "index.html")

    list_models = create_endpoint(lambda *_: udpipe.describe_models(service), "text/plain")
    routes = [
        create_json_route("/parse", ParseRequest, parse_request),
        Route("/process", create_endpoint(process_form, "text/plain"), methods=["GET", "POST"]),
        Route("/models", list_models, methods=["GET", "POST"]),
        _create_constant_route("/health", HealthResponse()),
        _create_constant_route("/openapi.json", describe_api()),
        Route("/", send_page),
        Mount("/static", StaticFiles(directory=_STATIC_DIRECTORY)),
        Route("/page/settings", create_endpoint(lambda *_: page.describe_settings(service))),
        create_json_route("/page/draw", page.DrawRequest, page.draw_sentences),
        create_json_route("/page/search", page.SearchRequest, page.find_matches),
        create_json_route("/page/trace", page.TraceRequest, page.trace_transitions),
    ]
    middleware = [
        Middleware(TrustedHostMiddleware, allowed_hosts),
        Middleware(OriginMiddleware, allowed_origins),
    ]
    if allowed_origins:
        middleware.append(Middleware(CORSMiddleware, allowed_origins, ["GET", "POST"]))
    return Starlette(routes=routes, middleware=middleware)


def create_server(
    listener: socket.socket, models: Sequence[str], allowed_origins: Sequence[str] = ()
) -> uvicorn.Server:
    """Load the models. `server.run([listener])` then serves until SIGINT or SIGTERM."""
    service = Service(ModelRegistry(models))
    if "tokenizer" in service.registry.default.components:  # Load or compile the kernels.
        parse_request(service, ParseRequest("Ready."))
    # Checking Host stops a page whose domain name is rebound to the loopback address.
    is_loopback = ipaddress.ip_address(listener.getsockname()[0]).is_loopback
    allowed_hosts = [*_LOOPBACK_HOSTS, _format_host(listener)] if is_loopback else ["*"]
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # It quotes malformed bodies.
    config = uvicorn.Config(
        create_app(service, allowed_hosts, allowed_origins),
        http="h11",
        h11_max_incomplete_event_size=2 * limits.MAX_QUERY_STRING_BYTES,  # Of the URL and headers.
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,  # A query string has the user's text.
        timeout_graceful_shutdown=limits.SHUTDOWN_TIMEOUT_SECONDS,
    )
    return uvicorn.Server(config)


def create_listener(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError, TypeError) as error:
        raise InputError(f"cannot listen on --host {host} --port {port}: {error}") from None
    # Connections inherit this. Otherwise each response waits for a delayed acknowledgment.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def run_server(host: str, port: int, models: Sequence[str], allowed_origins: Sequence[str]) -> None:
    with create_listener(host, port) as listener:
        server = create_server(listener, models, allowed_origins)
        address = f"{_format_host(listener)}:{listener.getsockname()[1]}"
        # Once the running requests have finished, uvicorn raises the signal again.
        with contextlib.suppress(KeyboardInterrupt):
            log.info("cubeparse: serving at http://%s/ (Ctrl+C stops it)", address)
            server.run([listener])


def _format_host(listener: socket.socket) -> str:
    address: str = listener.getsockname()[0]
    return f"[{address}]" if listener.family == socket.AF_INET6 else address


def _create_constant_route(path: str, value: object) -> Route:
    """It bypasses the queue, so it also responds under full load."""
    body = msgspec.json.encode(value)

    async def respond(_: Request) -> Response:
        return Response(body, media_type="application/json")

    return Route(path, respond)


def _decode_json[T](decoder: msgspec.json.Decoder[T], body: bytes) -> T:
    try:
        return decoder.decode(body.removeprefix(codecs.BOM_UTF8))
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"invalid request body: {error}") from None
