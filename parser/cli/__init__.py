"""The `cubeparse` command.

Each subcommand is a module of this package, listed in `_COMMANDS`. Its docstring is the help
text, `configure(command)` adds the arguments, and `run(arguments)` or an action runs it.
"""

import argparse
import atexit
import errno
import gc
import importlib
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence
from typing import Any

from numba.core import event

from parser import __version__
from parser.errors import InputError, MissingExtraError, format_error
from parser.io.files import STANDARD_STREAM, is_pipe

_COMMANDS = (
    "parse",
    "search",
    "serve",
    "train",
    "distill",
    "evaluate",
    "info",
    "trace",
    "inspect",
    "fetch",
    "models",
    "compile",
    "grammar",
    "induce",
    "meaning",
    "questions",
)
_IS_WINDOWS = os.name == "nt"

log = logging.getLogger("cubeparse")


class _CompileNotice(event.Listener):
    """Logs the first compilation. Numba does not report loads from its cache."""

    is_logged = False

    def on_start(self, _: Any) -> None:
        if not self.is_logged:
            self.is_logged = True
            log.info(
                "cubeparse: compiling for this machine; later runs skip this "
                "(`cubeparse compile` does it in advance)"
            )

    def on_end(self, _: Any) -> None:
        pass


class _ClosedOutput(io.RawIOBase):
    """Replaces a closed standard output, so that only a command that writes to it fails."""

    def writable(self) -> bool:
        return True

    def write(self, _: Any) -> int:
        raise OSError("standard output is closed")


def _parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    root_parser = argparse.ArgumentParser("cubeparse", description="A fast dependency parser.")
    root_parser.add_argument("--version", action="version", version=f"cubeparse {__version__}")
    subparsers = root_parser.add_subparsers(required=True, metavar="COMMAND")
    # Only the top-level help and usage errors need every command's module.
    for name in argv[:1] if argv and argv[0] in _COMMANDS else _COMMANDS:
        module = importlib.import_module(f"{__name__}.{name}")
        command = subparsers.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.configure(command)
        command.set_defaults(run=getattr(module, "run", None))
    arguments, unparsed = root_parser.parse_known_args(argv)
    # argparse does not match optional positional arguments that follow an option.
    if unparsed and not any(argument.startswith("-") for argument in unparsed):
        if hasattr(arguments, "files"):
            arguments.files, unparsed = [*arguments.files, *unparsed], []
        elif getattr(arguments, "file", None) == STANDARD_STREAM:
            arguments.file = unparsed.pop(0)
    if unparsed:
        root_parser.error(f"unrecognized arguments: {' '.join(unparsed)}")
    return arguments


def _replace_closed_streams() -> None:
    """Python sets a closed standard stream to None. `open_input` reports a closed input."""
    if sys.stdout is None:
        sys.stdout = io.TextIOWrapper(_ClosedOutput(), "utf-8", write_through=True)
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115


def _is_broken_pipe(error: Exception) -> bool:
    if _IS_WINDOWS and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return error.filename is None and is_pipe(sys.stdout)
    return isinstance(error, BrokenPipeError)


def _flush_or_discard_output() -> None:
    """Python flushes standard output at exit, and would report a failed write a second time."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _skip_final_collection() -> None:
    """It would take a third of a short run. PyTorch's bindings report leaks without it."""
    if "torch" not in sys.modules:
        gc.freeze()


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command in `argv`, by default the process's arguments, and return the exit status."""
    _replace_closed_streams()
    arguments = _parse_arguments(sys.argv[1:] if argv is None else argv)
    if argv is None:  # SIGTERM should remove temporary files, as SIGINT does.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        atexit.register(_skip_final_collection)
    handler = logging.StreamHandler()
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        with event.install_listener("numba:compile", _CompileNotice()):
            status = arguments.run(arguments)
        sys.stdout.flush()
        return status or 0
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except (InputError, MissingExtraError, OSError, MemoryError) as error:
        if _is_broken_pipe(error):
            return 0
        log.error("cubeparse: %s", format_error(error))
        return 1
    finally:
        _flush_or_discard_output()
        log.removeHandler(handler)
