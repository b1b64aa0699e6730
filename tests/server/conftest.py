import shutil

import pytest

from parser.pipeline import lookup
from tests.server.support import start_server


@pytest.fixture(scope="module")
def model_directory(tmp_path_factory, small_model_path):
    """The small model stands in for the built-in one, and for an installed Czech one."""
    built_in, installed = tmp_path_factory.mktemp("built-in"), tmp_path_factory.mktemp("installed")
    shutil.copy(small_model_path, built_in / "en.model")
    shutil.copy(small_model_path, installed / "cs.model")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lookup, "BUILT_IN_DIRECTORY", built_in)
        patch.setattr(lookup, "get_installed_path", lambda code: installed / f"{code}.model")
        yield installed


@pytest.fixture(scope="module")
def client(model_directory):
    with start_server() as client:
        yield client


@pytest.fixture
def run_parse_command(cli, tmp_path, small_model_path, monkeypatch):
    def run_command(text, *options, file_name="text"):
        monkeypatch.chdir(tmp_path)
        (tmp_path / file_name).write_bytes(text.encode())
        status, output, messages = cli("parse", file_name, "--model", small_model_path, *options)
        assert status == 0, messages
        return output

    return run_command
