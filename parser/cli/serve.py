"""Serve an HTTP API, compatible with UDPipe's, and a page to try the parser."""

import argparse
import re

from parser.errors import import_extra
lazy from parser.server.app import run_server

_EXTRA_MODULES = "langcodes", "python_multipart", "starlette", "uvicorn"
_ORIGIN = re.compile(r"\*|[a-z][a-z\d+.-]*://[^/\s*]+")


def configure(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    add("--port", type=int, default=8001, help="0 selects a free port (default: %(default)s)")
    add(
        "--model",
        action="append",
        default=[],
        metavar="CODE|FILE",
        help="a model to load at start; repeatable, and the first is the default "
        "(default: the built-in English model)",
    )
    add(
        "--allow-origin",
        action="append",
        default=[],
        type=_parse_origin,
        metavar="ORIGIN",
        help="let pages of this origin, such as http://localhost:3000, call the API; repeatable",
    )


def run(arguments: argparse.Namespace) -> None:
    for module in _EXTRA_MODULES:
        import_extra(module, "server")
    run_server(arguments.host, arguments.port, arguments.model, arguments.allow_origin)


def _parse_origin(text: str) -> str:
    origin = text.lower().removesuffix("/")
    if not _ORIGIN.fullmatch(origin):
        raise argparse.ArgumentTypeError(f"{text!r} is not an origin such as http://localhost:3000")
    return origin
