import functools
import http.server
import threading
import zipfile

import pytest

from parser import InputError, Parser
from tests.support import SAMPLE

QUICK = ["--config", "fast", "--set", "training.epochs=2", "--set", "text.training.epochs=1"]


@pytest.fixture(autouse=True)
def _isolate_user_directories(tmp_path, monkeypatch):
    for name in "data", "cache":
        monkeypatch.setattr(f"platformdirs.user_{name}_path", lambda _, n=name: tmp_path / n)


@pytest.fixture
def mirror(tmp_path):
    path = tmp_path / "mirror/UD_German-GSD/archive/refs/tags/r2.18.zip"
    path.parent.mkdir(parents=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name in "train", "dev", "test":
            archive.write(SAMPLE, f"UD_German-GSD-r2.18/de_gsd-ud-{name}.conllu")
        archive.writestr("UD_German-GSD-r2.18/LICENSE.txt", "Test terms\n")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "mirror")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_build_list_and_remove(cli, mirror):
    with pytest.raises(InputError, match="cubeparse models build de"):
        Parser.load("de")
    status, output, messages = cli("models", "build", "de", "--source", mirror, *QUICK)
    assert (status, "raw text" in output, "Licence: Test terms" in messages) == (0, True, True)
    assert Parser.load("de").info()["credit"] == "Trained on UD German-GSD 2.18. Test terms"
    assert cli("evaluate", SAMPLE, "--model", "de")[0] == 0
    assert "German" in cli("models", "list")[1]
    assert cli("models", "remove", "de")[0] == 0
    assert "German" not in cli("models", "list")[1]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["remove", "en"], "is built in"),
        (["remove", "../de"], "is not installed"),
        (["build", "xx"], "no default treebank"),
    ],
)
def test_invalid_code_is_rejected(cli, arguments, expected):
    status, _, message = cli("models", *arguments)
    assert (status, expected in message) == (1, True)


def test_file_takes_precedence_over_a_code(nlp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nlp.save("en")
    assert Parser.load("en").info() == nlp.info()
