import concurrent.futures
import http.server
import io
import threading
import zipfile

import pytest

from parser import InputError, fetch
from tests.support import SAMPLE


@pytest.fixture
def server():
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as archive_file:
        for name in "train-a", "train-b", "dev":
            archive_file.writestr(f"UD_Toy-One-r2.18/xx_one-ud-{name}.conllu", SAMPLE.read_bytes())
        archive_file.writestr("UD_Toy-One-r2.18/LICENSE.txt", "terms")
        archive_file.writestr("UD_Toy-One-r2.18/../../outside.txt", "not extracted")
    body, requests, barrier = archive.getvalue(), [], threading.Barrier(2, timeout=60)

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            if not self.path.startswith("/UD_Toy-"):
                return self.send_error(404)
            if "Concurrent" in self.path:
                barrier.wait()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if "Cut" in self.path else body)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http_server:
        threading.Thread(target=http_server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{http_server.server_port}", requests
        http_server.shutdown()


def test_treebank_is_downloaded_once(server, tmp_path, cli):
    source, requests = server
    directory = fetch("Toy-One", cache=tmp_path, source=source)
    assert (directory / "train.conllu").read_bytes() == SAMPLE.read_bytes() * 2
    file_names = {path.name for path in tmp_path.rglob("*") if path.is_file()}
    assert file_names == {"train.conllu", "dev.conllu", "LICENSE.txt", ".source"}
    command = "fetch", "UD_Toy-One", "--cache", tmp_path, "--source", source
    assert cli(*command) == (0, f"{directory}\n", "")
    assert requests == ["/UD_Toy-One/archive/refs/tags/r2.18.zip"]


@pytest.mark.parametrize(
    ("name", "message"),
    [("Toy-Cut", "truncated"), ("Other-One", "no treebank"), ("../Toy-One", "treebank must be")],
)
def test_failed_fetch_leaves_no_files(server, tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        fetch(name, cache=tmp_path, source=server[0])
    assert not list(tmp_path.glob("*/*"))


def test_concurrent_fetches_both_succeed(server, tmp_path):
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        first, second = pool.map(
            lambda _: fetch("Toy-Concurrent", cache=tmp_path, source=server[0]), range(2)
        )
    assert [first] == [second] == list(tmp_path.glob("*/*"))
    assert (first / "dev.conllu").read_bytes() == SAMPLE.read_bytes()


def test_source_is_not_ignored_for_a_cached_treebank(server, tmp_path):
    fetch("Toy-One", cache=tmp_path, source=server[0])
    with pytest.raises(InputError, match=r"not from source .*/mirror"):
        fetch("Toy-One", cache=tmp_path, source=f"{server[0]}/mirror")
