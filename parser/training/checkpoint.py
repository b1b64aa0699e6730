"""Saves a run's state after each epoch, as tensors and JSON."""

import contextlib
import json
from pathlib import Path
from typing import Any

import safetensors
import safetensors.numpy

from parser.errors import InputError
from parser.io.files import FilePath, write_atomically
from parser.kernels.arrays import WeightArray

_SUFFIX = ".safetensors"


def get_checkpoint_directory(model_path: FilePath) -> Path:
    return Path(f"{model_path}.checkpoint")


def check_checkpoint_directory(model_path: FilePath, resume: bool) -> None:
    """Raise InputError if a new run for `model_path` would overwrite an interrupted one."""
    directory = get_checkpoint_directory(model_path)
    if directory.exists() and not directory.is_dir():
        raise InputError("checkpoints are saved here, but it is not a directory", directory)
    if not resume and any(directory.glob(f"*{_SUFFIX}")):
        raise InputError(
            "an interrupted run has a checkpoint here; add --resume to continue it, "
            "or delete this directory to start again",
            directory,
        )


class Checkpoints:
    """A directory beside the model, with a file for each training task."""

    def __init__(self, model_path: FilePath, fingerprint: str, resume: bool) -> None:
        """`fingerprint` identifies the run's data, config and seed."""
        check_checkpoint_directory(model_path, resume)
        self.directory, self._fingerprint = get_checkpoint_directory(model_path), fingerprint
        self._paths = set(self.directory.glob(f"*{_SUFFIX}"))
        for path in self._paths:
            if self._read_metadata(path).get("fingerprint") != fingerprint:
                raise InputError(
                    "the interrupted run had other data, settings or seed; "
                    "repeat its command, or delete this directory to start again",
                    self.directory,
                )

    def save(
        self, task_name: str, arrays: dict[str, WeightArray], progress: dict[str, Any]
    ) -> None:
        self.directory.mkdir(exist_ok=True)
        self._paths.add(path := self._get_path(task_name))
        metadata = {"fingerprint": self._fingerprint, "progress": json.dumps(progress)}
        with write_atomically(path) as stream:
            stream.write(safetensors.numpy.save(arrays, metadata))

    def load(self, task_name: str) -> tuple[dict[str, WeightArray], dict[str, Any]] | None:
        path = self._get_path(task_name)
        if path not in self._paths:
            return None
        progress = json.loads(self._read_metadata(path)["progress"])
        return safetensors.numpy.load(path.read_bytes()), progress

    def discard(self, task_name: str) -> None:
        self._get_path(task_name).unlink(missing_ok=True)
        with contextlib.suppress(OSError):  # The directory stays if it contains other files.
            self.directory.rmdir()

    def remove(self) -> None:
        for path in self._paths:
            self.discard(path.stem)

    def _get_path(self, task_name: str) -> Path:
        return self.directory / f"{task_name}{_SUFFIX}"

    def _read_metadata(self, path: Path) -> dict[str, str]:
        try:
            with safetensors.safe_open(path, "numpy") as file:
                return file.metadata() or {}
        except safetensors.SafetensorError:
            raise InputError("the checkpoint is corrupt; delete it to start again", path) from None
