"""Downloads a Universal Dependencies treebank, at a named release, into the user's cache."""

import os
import re
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path
lazy import http.client
lazy import urllib.error
lazy import urllib.request

import platformdirs

from parser.errors import InputError
from parser.io.files import FilePath

DEFAULT_RELEASE = "2.18"
DEFAULT_SOURCE = "https://github.com/UniversalDependencies"
MAX_BYTES = 4 << 30
_SOURCE_FILE = ".source"  # In a cached treebank: the base URL from which it was downloaded.

# A few treebanks split their training set into several files: -train-a, -train-b-1.
_MEMBER_PATTERN = re.compile(
    r"[^/]+/(?:[^/]+-ud-(train|dev|test)(?:-[\w-]+)?\.conllu|(LICENSE\.txt|README\.\w+))"
)


def fetch(
    treebank: str,
    release: str = DEFAULT_RELEASE,
    *,
    cache: FilePath | None = None,
    source: str = DEFAULT_SOURCE,
) -> Path:
    """Download a Universal Dependencies treebank, unless it is in the cache.

    Args:
        treebank: The repository's name, with or without `UD_`, such as `English-EWT`.
        release: The Universal Dependencies release, such as `2.18`.
        cache: The cache directory. The default is under the user's cache directory.
        source: The base URL of the repositories, or of a mirror.

    Returns:
        A directory with the licence and with those of `train.conllu`, `dev.conllu` and
        `test.conllu` that the treebank has.

    Raises:
        InputError: An argument is invalid, the treebank does not exist, the download fails,
            or `source` is a mirror and the cached copy is from elsewhere.
        OSError: The cache directory is not writable.
    """
    name = "UD_" + treebank.removeprefix("UD_")
    if not re.fullmatch(r"UD_[A-Za-z_]+-[A-Za-z0-9_]+", name):
        raise InputError(f"treebank must be a name such as English-EWT, got {treebank!r}")
    if not re.fullmatch(r"\d+\.\d+", release):
        raise InputError(f"release must be a version such as {DEFAULT_RELEASE}, got {release!r}")
    if not re.match(r"https?://", source):
        raise InputError(f"source must start with https:// or http://, got {source!r}")
    source = source.rstrip("/")
    directory = Path(
        cache or platformdirs.user_cache_path("cubeparse") / "treebanks", release, name
    )
    if not directory.is_dir():
        directory.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=directory.parent) as temporary_directory:
            archive_path, extracted_path = (
                Path(temporary_directory, "archive.zip"),
                Path(temporary_directory, name),
            )
            url = f"{source}/{name}/archive/refs/tags/r{release}.zip"
            _download_archive(
                url, archive_path, f"there is no treebank {name} in release {release}"
            )
            _extract_archive(url, archive_path, extracted_path)
            (extracted_path / _SOURCE_FILE).write_text(source, "utf-8")
            try:
                os.rename(extracted_path, directory)
            except OSError:
                if not directory.is_dir():  # Otherwise, a concurrent call has finished first.
                    raise
    if source != DEFAULT_SOURCE and (directory / _SOURCE_FILE).exists():
        cached_source = (directory / _SOURCE_FILE).read_text("utf-8")
        if cached_source != source:
            message = f"this copy is from {cached_source}, not from source {source}"
            raise InputError(f"{message}; remove it, or choose another cache", directory)
    return directory


def _download_archive(url: str, path: Path, not_found_message: str) -> None:
    try:
        with urllib.request.urlopen(url, timeout=60) as response, open(path, "wb") as file:
            while block := response.read(1 << 20):
                if file.write(block) and file.tell() > MAX_BYTES:
                    raise InputError(f"the download exceeds {MAX_BYTES >> 30} GB", url)
    except InputError:
        raise
    except urllib.error.HTTPError as error:
        raise InputError(not_found_message if error.code == 404 else str(error), url) from None
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise InputError(f"the download failed: {getattr(error, 'reason', error)}", url) from None


def _extract_archive(url: str, archive_path: Path, directory: Path) -> None:
    directory.mkdir()
    try:
        with zipfile.ZipFile(archive_path) as archive:
            if sum(member.file_size for member in archive.infolist()) > 2 * MAX_BYTES:
                raise InputError(f"the archive expands to over {2 * MAX_BYTES >> 30} GB", url)
            for member in filter(None, map(_MEMBER_PATTERN.fullmatch, sorted(archive.namelist()))):
                output_path = directory / (member[2] or f"{member[1]}.conllu")
                with archive.open(member[0]) as member_file, open(output_path, "ab") as file:
                    shutil.copyfileobj(member_file, file)
    except zipfile.BadZipFile, zlib.error, EOFError:
        raise InputError("the download is truncated or corrupt; try again", url) from None
    if not any(directory.glob("*.conllu")):
        raise InputError("the archive contains no CoNLL-U files", url)
