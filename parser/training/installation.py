"""Builds a language's model from a Universal Dependencies treebank, and installs it."""

import logging
import os
from pathlib import Path

import filelock

from parser.errors import InputError
from parser.io.fetch import DEFAULT_RELEASE, DEFAULT_SOURCE, fetch
from parser.io.files import read_text
from parser.pipeline.languages import DEFAULT_TREEBANKS, get_language_code
from parser.pipeline.lookup import get_installed_path, list_models
lazy from parser import Scores, evaluate, train

log = logging.getLogger("cubeparse")

_LICENSE_LINES = 4


def build_model(
    name: str,
    *,
    config: str,
    overrides: dict[str, object],
    release: str = DEFAULT_RELEASE,
    source: str = DEFAULT_SOURCE,
    device: str = "cpu",
) -> tuple[str, Scores | None]:
    """Fetch, train and install. `name` is a language code or a treebank; a rerun resumes.

    Return the model's code, and its scores from raw text if the treebank has a test set.
    """
    treebank = DEFAULT_TREEBANKS.get(name.lower(), name).removeprefix("UD_")
    if "-" not in treebank:
        raise InputError(
            f"no default treebank for {name!r}; name a treebank, such as German-HDT, "
            f"or one of the codes {', '.join(DEFAULT_TREEBANKS)}"
        )
    directory = fetch(treebank, release, source=source)
    if not (directory / "train.conllu").exists():
        raise InputError(f"the treebank {treebank} has no training set; name another one")
    terms = _summarize_license(directory)
    log.info("UD %s %s is in %s\nLicence: %s", treebank, release, directory, terms)

    code = get_language_code(treebank)
    path = get_installed_path(code)
    # One directory per treebank, so that a checkpoint of another build is never in the way.
    work_path = path.parent / "builds" / f"{treebank}-{release}" / path.name
    work_path.parent.mkdir(parents=True, exist_ok=True)
    dev_path, test_path = directory / "dev.conllu", directory / "test.conllu"
    try:
        with filelock.FileLock(work_path.with_suffix(".lock"), timeout=0):
            nlp = train(
                directory / "train.conllu",
                work_path,
                dev=dev_path if dev_path.exists() else None,
                config=config,
                overrides={"credit": f"Trained on UD {treebank} {release}. {terms}"} | overrides,
                resume=Path(f"{work_path}.checkpoint").exists(),
                device=device,
            )
            os.replace(work_path, path)
    except filelock.Timeout:
        raise InputError(f"another process is building a model from {treebank}") from None
    log.info("installed %s; use it with --model %s", path, code)
    if not test_path.exists():
        return code, None
    return code, evaluate(test_path, nlp, start="text" if nlp.pipeline.config.text else "tags")


def remove_model(code: str) -> None:
    path = list_models().get(code)
    if path != get_installed_path(code):
        problem = "is built in, and cannot be removed" if path else "is not installed"
        raise InputError(f"the model {code!r} {problem}")
    path.unlink()


def _summarize_license(directory: Path) -> str:
    if not (path := directory / "LICENSE.txt").exists():
        return "none is stated; see the treebank's README"
    lines = [" ".join(line.split()) for line in read_text(path).splitlines() if line.strip()]
    return " ".join(lines[:_LICENSE_LINES]) + " … (see LICENSE.txt)" * (len(lines) > _LICENSE_LINES)
