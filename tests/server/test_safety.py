import contextlib
import http.client
import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from parser.pipeline.pipeline import Pipeline
from parser.server import limits
from tests.server.support import Client, start_server, wait_until
from tests.support import ROOT

OTHER_ORIGIN = "http://localhost:3000"


@contextlib.contextmanager
def start_upload(client, byte_count):
    """Send the headers of a request, and none of its body."""
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", client.port)) as connection:
        connection.request("POST", "/parse", headers={"Content-Length": str(byte_count)})
        yield connection


def test_host_header_must_be_loopback(client):
    hosts = f"localhost:{client.port}", "[::1]:8001", "example.test"
    statuses = [client.send_request("/models", headers={"Host": host}).status for host in hosts]
    assert statuses == [200, 200, 400]


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({"Origin": OTHER_ORIGIN}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
    ],
)
def test_other_origins_are_rejected(client, headers, expected):
    reply = client.send_request("/process?data=", headers=headers)
    assert (reply.status, reply.headers["Access-Control-Allow-Origin"]) == (expected, None)


def test_allowed_origin_gets_cors_headers(model_directory):
    with start_server(allowed_origins=[OTHER_ORIGIN]) as client:
        reply = client.send_request("/models", headers={"Origin": OTHER_ORIGIN})
        assert (reply.status, reply.headers["Access-Control-Allow-Origin"]) == (200, OTHER_ORIGIN)
        assert client.send_request("/models", headers={"Origin": "http://localhost"}).status == 403


def test_large_body_is_rejected(client):
    with start_upload(client, limits.MAX_BODY_BYTES + 1) as connection:
        assert connection.getresponse().status == 413
    block = b" " * limits.MAX_BODY_BYTES
    for body in block * 4, iter([block, block]):  # With Content-Length, and chunked.
        reply = client.send_request("/process", body)
        assert (reply.status, "at most 4 MB" in reply.text) == (413, True)


def test_long_query_string_is_rejected(client):
    reply = client.send_request("/process?data=" + "+" * limits.MAX_QUERY_STRING_BYTES)
    assert (reply.status, "at most 64 KB" in reply.text) == (400, True)


def test_stalled_upload_times_out(client, monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_TIMEOUT_SECONDS", 0.05)
    with start_upload(client, 10) as connection:
        assert connection.getresponse().status == 408


def test_slow_requests_block_nothing_until_the_queue_is_full(client, monkeypatch):
    annotate, release, blocked_batches = Pipeline.annotate, threading.Event(), []

    def annotate_slowly(pipeline, batch, options):
        if b"Slow" in batch.chunk.data:
            blocked_batches.append(batch)
            release.wait(60)
        return annotate(pipeline, batch, options)

    monkeypatch.setattr(Pipeline, "annotate", annotate_slowly)
    monkeypatch.setattr(limits, "MAX_PENDING_REQUESTS", 2)
    with ThreadPoolExecutor() as pool:
        futures = [pool.submit(client.post_json, text="Slow.")]
        wait_until(lambda: blocked_batches)
        assert client.post_json(text="Fast.").status == 200
        futures.append(pool.submit(client.post_json, text="Slow."))
        wait_until(lambda: len(blocked_batches) == 2)
        reply = client.post_json(text="Fast.")
        assert (reply.status, reply.headers["Retry-After"]) == (503, "1")
        assert client.send_request("/health").decode_json() == {"status": "ok"}
        release.set()
        assert [future.result().status for future in futures] == [200, 200]
    assert client.post_json(text="Fast.").status == 200


def test_internal_error_is_logged_without_user_text(client, monkeypatch, caplog):
    def raise_error(pipeline, batch, options):
        raise KeyError(batch.chunk.data)

    monkeypatch.setattr(Pipeline, "annotate", raise_error)
    assert client.post_json(text="Confidential").status == 500
    assert "KeyError" in caplog.text
    assert "Confidential" not in caplog.text


def test_query_cost_and_trace_length_are_limited(client):
    text = " ".join(["fish"] * 300)
    conllu = client.process_data(text, input="horizontal", tagger="", parser="", model="en")
    query = "pattern { A []; B []; C []; D []; A.form <> D.form }"
    reply = client.post_json("/page/search", conllu=conllu, query=query)
    assert (reply.status, "2,000" in reply.text) == (400, True)
    assert "at most 200 words" in client.post_json("/page/trace", conllu=conllu).text


def test_command_reports_a_port_in_use(client, cli):
    status, _, messages = cli("serve", "--port", client.port)
    assert (status, f"cannot listen on --host 127.0.0.1 --port {client.port}" in messages) == (
        1,
        True,
    )


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM handlers")
def test_command_logs_no_text_and_finishes_requests_on_sigterm(small_model_path):
    command = [sys.executable, "-m", "parser", "serve", "--port=0", "--model", small_model_path]
    with subprocess.Popen(command, cwd=ROOT, stdout=-1, stderr=subprocess.STDOUT) as process:
        try:
            matches = (re.search(rb"127\.0\.0\.1:(\d+)", line) for line in process.stdout)
            client = Client(int(next(filter(None, matches))[1]))
            assert client.send_request("/process?tokenizer&data=Confidential").status == 200
            headers = {"Content-Type": "multipart/form-data; boundary=b"}
            assert client.send_request("/process", b"Confidential", headers).status == 400

            def is_port_closed():
                with socket.socket() as probe:
                    return probe.connect_ex(("127.0.0.1", client.port)) != 0

            body = b'{"text": "Confidential"}'
            with start_upload(client, len(body)) as connection:
                client.send_request("/health")  # The server has then read the upload's headers.
                process.send_signal(signal.SIGTERM)
                wait_until(is_port_closed)
                connection.send(body)
                assert json.load(connection.getresponse())["sentences"][0]["text"] == "Confidential"
            assert (process.wait(60), process.stdout.read()) == (0, b"")
        finally:
            process.kill()
