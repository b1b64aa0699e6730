import contextlib
import json
import threading
import time
import urllib.error
import urllib.parse
import urllib.request
from typing import NamedTuple

from parser import read_conllu
from parser.server.app import create_listener, create_server
from tests.support import SAMPLE

SENTENCES = [sentence.text for sentence in read_conllu(SAMPLE)]
TEXT = "I ate  fish at Zoë's café.\n\nIt isn't good. Cats sleep.\n"
ALL_COMPONENTS = {"tokenizer": "", "tagger": "", "parser": ""}


class Reply(NamedTuple):
    status: int
    headers: object
    text: str

    def decode_json(self):
        assert self.status == 200, self.text
        return json.loads(self.text)


class Client:
    def __init__(self, port):
        self.port, self.url = port, f"http://127.0.0.1:{port}"

    def send_request(self, path, body=None, headers=frozendict()):
        request = urllib.request.Request(self.url + path, body, dict(headers))
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            response = opener.open(request, timeout=300)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            return Reply(response.status, response.headers, response.read().decode())

    def post_json(self, path="/parse", **fields):
        headers = {"Content-Type": "application/json"}
        return self.send_request(path, json.dumps(fields).encode(), headers)

    def post_form(self, **fields):
        return self.send_request("/process", urllib.parse.urlencode(fields).encode())

    def process_data(self, data, **fields):
        return self.post_form(data=data, **fields).decode_json()["result"]


def wait_until(condition, timeout=60):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline, f"the condition is false after {timeout} seconds"
        time.sleep(0.01)


@contextlib.contextmanager
def start_server(*models, allowed_origins=()):
    with create_listener("127.0.0.1", 0) as listener:
        server = create_server(listener, list(map(str, models)), allowed_origins)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            wait_until(lambda: server.started)
            yield Client(listener.getsockname()[1])
        finally:
            server.should_exit = True
            thread.join()
