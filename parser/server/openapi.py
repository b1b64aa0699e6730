"""The OpenAPI description. The JSON schemas are generated from the types that the server uses."""

from typing import Any

import msgspec

from parser import __version__
from parser.server import limits, udpipe
from parser.server.parse import ParseRequest, ParseResponse

_ERRORS = {
    "400": "The request is invalid, or exceeds a limit.",
    "408": f"The body did not arrive within {limits.UPLOAD_TIMEOUT_SECONDS} seconds.",
    "413": f"The body has more than {limits.MAX_BODY_BYTES >> 20} MB.",
    "503": f"{limits.MAX_PENDING_REQUESTS} other requests are pending.",
}
_PROCESS_PARAMETERS = {
    "data": "The input, in UTF-8.",
    "model": "A name from /models, a language or its ISO 639 code.",
    "tokenizer": f"If present, data is plain text. Options: {', '.join(udpipe.TOKENIZER_OPTIONS)}.",
    "input": f"Without tokenizer, one of {', '.join(udpipe.INPUT_OPTIONS)}. Default: conllu.",
    "tagger": "If present, tags and lemmas are predicted.",
    "parser": "If present, trees are predicted. Option: beam_search=N.",
    "output": f"One of {', '.join(udpipe.OUTPUT_OPTIONS)}. Default: conllu.",
}


class ErrorResponse(msgspec.Struct):
    """`error` names the cause."""

    error: str


class HealthResponse(msgspec.Struct):
    """`status` is always `ok`."""

    status: str = "ok"


def describe_api() -> dict[str, Any]:
    types = [ParseRequest, ParseResponse, ErrorResponse, HealthResponse]
    types += [udpipe.ModelsResponse, udpipe.ProcessResponse]
    references, schemas = msgspec.json.schema_components(
        types, ref_template="#/components/schemas/{name}"
    )
    request, result, error, health, models, processed = (
        {"application/json": {"schema": reference}} for reference in references
    )
    string = {"type": "string"}
    properties = {
        name: string | {"description": description}
        for name, description in _PROCESS_PARAMETERS.items()
    }
    form = {"schema": {"type": "object", "required": ["data"], "properties": properties}}
    forms = {"application/x-www-form-urlencoded": form, "multipart/form-data": form}
    query = [
        {"name": name, "in": "query", "required": name == "data", "schema": schema}
        for name, schema in properties.items()
    ]
    parse = _describe_operation("Parse one text or many", result, error)
    process = _describe_operation(
        "Process data as UDPipe does", processed, {"text/plain": {"schema": string}}
    )
    return {
        "openapi": "3.1.0",
        "info": {"title": "cubeparse", "version": __version__},
        "paths": {
            "/parse": {"post": parse | {"requestBody": {"required": True, "content": request}}},
            "/process": {
                "get": process | {"parameters": query},
                "post": process | {"requestBody": {"content": forms}},
            },
            "/models": {"get": _describe_operation("List the models", models)},
            "/health": {"get": _describe_operation("Check that the server is up", health)},
        },
        "components": {"schemas": schemas},
    }


def _describe_operation(
    summary: str, content: dict[str, Any], error_content: dict[str, Any] | None = None
) -> dict[str, Any]:
    responses = {"200": {"description": "The result.", "content": content}}
    if error_content:
        for status, description in _ERRORS.items():
            responses[status] = {"description": description, "content": error_content}
    return {"summary": summary, "responses": responses}
