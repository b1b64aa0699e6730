"""The exceptions for user errors."""

import dataclasses
import importlib
import os
from collections.abc import Sequence
from types import ModuleType


@dataclasses.dataclass(frozen=True)
class Location:
    """Where in the input an error is. A field that is unknown or does not apply is None.

    Attributes:
        path: The file's name, or `<stdin>`.
        line: The line number, from 1.
        sentence_id: The sentence's `sent_id` or, for Python input, its number from 1.
    """

    path: str | None = None
    line: int | None = None
    sentence_id: str | None = None

    def __str__(self) -> str:
        file_part = ":".join(str(part) for part in (self.path, self.line) if part)
        sentence_part = self.sentence_id and f"sentence {self.sentence_id}"
        return ": ".join(filter(None, (file_part, sentence_part)))


class InputError(ValueError):
    """Invalid input, config or model.

    Args:
        message: What is wrong, without the location.
        location: A `Location`, or a file's path.

    Attributes:
        message: As given.
        location: A `Location`. `str(error)` is the location followed by the message.
    """

    def __init__(self, message: str, location: Location | str | os.PathLike[str] = "") -> None:
        if not isinstance(location, Location):
            location = Location(os.fspath(location) or None)
        super().__init__(message, location)
        self.message, self.location = message, location

    def __str__(self) -> str:
        return ": ".join(filter(None, (str(self.location), self.message)))


class MissingExtraError(ImportError):
    """Not an InputError, so that it ends a run instead of failing each file."""


def format_error(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return "out of memory" if isinstance(error, MemoryError) else str(error)


def check_choice(name: str, value: object, choices: Sequence[object]) -> None:
    if value not in choices:
        names = ", ".join(filter(None, map(str, choices)))
        raise InputError(f"{name} must be one of {names}, got {value!r}")


def check_seed(seed: int) -> None:
    if not 0 <= seed < 1 << 63:
        raise InputError(f"seed must be from 0 to 2**63 - 1, got {seed}")


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or raise MissingExtraError with the extra that provides it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise MissingExtraError(
            f"this needs {module.partition('.')[0]}: install cubeparse with the extra [{extra}]"
        ) from None
