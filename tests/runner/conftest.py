import gzip

import pytest

from parser import read_conllu
from parser.corpus import chunking
from tests.support import SAMPLE


@pytest.fixture(scope="session")
def sample_text():
    return "".join(f"{sentence.text}\n\n" for sentence in read_conllu(SAMPLE))


@pytest.fixture
def corpus(tmp_path, sample_text):
    (directory := tmp_path / "corpus" / "news 1").mkdir(parents=True)
    (directory / "a.TXT").write_text(sample_text * 8, "utf-8")
    (directory / ".hidden").write_bytes(b"\xff")
    (directory.parent / "a.txt.gz").write_bytes(gzip.compress(sample_text.encode() * 8))
    (directory.parent / "b.conllu").write_bytes(SAMPLE.read_bytes())
    (directory.parent / "empty.txt").touch()
    return directory.parent


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(chunking, "PARAGRAPHS", chunking.PARAGRAPHS._replace(size=1000))


@pytest.fixture
def run_parse(cli, small_model_path):
    return lambda *arguments: cli("parse", "--model", small_model_path, *arguments)


@pytest.fixture(scope="session")
def read_outputs():
    """A function that returns an output directory's files by name, without its state."""

    def read_directory(directory):
        names = (path.relative_to(directory) for path in directory.rglob("*") if path.is_file())
        return {
            name.as_posix(): (directory / name).read_bytes()
            for name in names
            if ".cubeparse" not in name.parts
        }

    return read_directory
