"""Finds the input files under directories."""

import os
from collections.abc import Sequence
from pathlib import Path

from parser.errors import InputError
from parser.io.files import STANDARD_STREAM, FilePath, is_compressed


def get_suffix(path: FilePath) -> str:
    """Return the lower-case suffix of `path`, ignoring a compression suffix."""
    return remove_compression_suffix(path).suffix.lower()


def remove_compression_suffix(path: FilePath) -> Path:
    return Path(path).with_suffix("") if is_compressed(path) else Path(path)


def find_files(paths: Sequence[FilePath], excluded_directory: FilePath | None = None) -> list[str]:
    """Expand each directory in `paths` to its files, skipping `excluded_directory`."""
    files = []
    for path in [os.fspath(path) for path in paths]:
        is_directory = path != STANDARD_STREAM and os.path.isdir(path)
        files += _list_directory(path, excluded_directory) if is_directory else [path]
    return files


def _list_directory(root: str, excluded_directory: FilePath | None) -> list[str]:
    """Return the sorted paths of the files under `root`, except hidden files and FIFOs."""
    files, errors = list[str](), list[OSError]()
    visited = {excluded_directory and os.path.realpath(excluded_directory)}
    for directory, subdirectories, names in os.walk(root, onerror=errors.append, followlinks=True):
        real_path = os.path.realpath(directory)
        if real_path in visited:
            subdirectories.clear()
            continue
        visited.add(real_path)
        subdirectories[:] = sorted(name for name in subdirectories if not name.startswith("."))
        paths = (os.path.join(directory, name) for name in names if not name.startswith("."))
        files += [path for path in paths if not Path(path).is_fifo()]
    # An unreadable directory is reported when it is opened, like an unreadable file.
    files += [error.filename for error in errors]
    if not files:
        raise InputError("the directory contains no files", root)
    return sorted(files)
