"""Finds a model file by its language code."""

import errno
import os
import re
from pathlib import Path

import platformdirs

from parser.errors import InputError
from parser.io.files import FilePath

DEFAULT_LANGUAGE = "en"
BUILT_IN_DIRECTORY = Path(__file__).parent.parent / "models"

_SUFFIX = ".model"
_CODE = re.compile(r"[a-z]{2,3}")


def get_installed_path(code: str) -> Path:
    """Return where `cubeparse models build` puts the model for `code`."""
    return platformdirs.user_data_path("cubeparse") / "models" / f"{code}{_SUFFIX}"


def list_models() -> dict[str, Path]:
    """Return the models by code. An installed model takes precedence over a built-in one."""
    directories = BUILT_IN_DIRECTORY, get_installed_path(DEFAULT_LANGUAGE).parent
    paths = {path.stem: path for item in directories for path in item.glob(f"*{_SUFFIX}")}
    return dict(sorted(paths.items()))


def find_model(name: FilePath | None) -> FilePath:
    """Return the path for a file's name or a language code, or the default model's for None."""
    if name is None:
        return BUILT_IN_DIRECTORY / f"{DEFAULT_LANGUAGE}{_SUFFIX}"
    if not isinstance(name, str) or os.path.isfile(name):
        return name
    models, code = list_models(), name.lower()
    if code not in models and _CODE.fullmatch(code):
        raise InputError(
            f"there is no model {name!r} (available: {', '.join(models)}); "
            f"to train and install one, run: cubeparse models build {code}"
        )
    if code not in models and name.replace("-", "").isalpha() and not os.path.lexists(name):
        raise FileNotFoundError(
            errno.ENOENT, f"No such file or model code; the codes are {', '.join(models)}", name
        )
    return models.get(code, name)
