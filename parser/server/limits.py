"""The limits on requests, which docs/server.md states."""

from parser.errors import InputError

MAX_BODY_BYTES = 4 << 20
MAX_QUERY_STRING_BYTES = 64 << 10
MAX_RESULT_BYTES = 256 << 20
MAX_BEAM_SIZE = 32
MAX_QUERY_COST = 2000  # Search steps per word.
MAX_MATCHES = 100_000
MAX_DRAWN_SENTENCES = 100
MAX_TRACED_WORDS = 200  # The size of a trace is quadratic in the word count.
MAX_RUNNING_REQUESTS = 8
MAX_PENDING_REQUESTS = 128  # Uploading, queued or running.
UPLOAD_TIMEOUT_SECONDS = 30
SHUTDOWN_TIMEOUT_SECONDS = 300


def check_beam_size(name: str, beam_size: int | None) -> None:
    if beam_size is not None and not 1 <= beam_size <= MAX_BEAM_SIZE:
        raise InputError(f"{name} must be an integer from 1 to {MAX_BEAM_SIZE}, got {beam_size}")


def check_result_size(byte_count: int) -> None:
    if byte_count > MAX_RESULT_BYTES:
        raise InputError(
            f"a result may have at most {MAX_RESULT_BYTES >> 20} MB; send less input per request"
        )
