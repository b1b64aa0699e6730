"""Measure `cubeparse serve` on loopback: throughput, latency and memory.

Usage: python scripts/benchmark_server.py TEXT_FILE
"""

import argparse
import contextlib
import http.client
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from parser import Parser
from parser.io.files import open_input
from parser.server.limits import MAX_BODY_BYTES

SENTENCE = "The committee that met on Monday reviewed and approved the budget."
LATENCY_RUNS, THROUGHPUT_RUNS, MEMORY_STEPS, MEMORY_CLIENTS = 2000, 3, 5, 2
_BOUNDARY = "benchmark-form-boundary"


class Client:
    def __init__(self, port: int) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port)

    def send_request(
        self, path: str, body: bytes | None = None, content_type: str = "application/json"
    ) -> bytes:
        method = "GET" if body is None else "POST"
        self._connection.request(method, path, body, {"Content-Type": content_type})
        response = self._connection.getresponse()
        data = response.read()
        if response.status != 200:
            raise SystemExit(f"{path} returned {response.status}: {data.decode()}")
        return data


@contextlib.contextmanager
def start_server() -> Iterator[tuple[int, psutil.Process]]:
    command = [sys.executable, "-m", "parser", "serve", "--port", "0"]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            matches = (re.search(r"http://127\.0\.0\.1:(\d+)", line) for line in process.stderr)
            yield int(next(filter(None, matches))[1]), process
        finally:
            process.terminate()


def time_interleaved(
    tasks: dict[str, Callable[[], object]], runs: int, server: psutil.Process
) -> dict[str, tuple[float, float]]:
    """Return each task's median wall time and mean CPU time, over this process and the server."""

    def get_cpu_seconds() -> float:
        return time.process_time() + sum(server.cpu_times()[:2])

    wall_seconds, cpu_seconds = {name: list[float]() for name in tasks}, dict.fromkeys(tasks, 0.0)
    for task in tasks.values():
        task()
    round_count = min(runs, 10)
    for _ in range(round_count):
        for name, task in tasks.items():
            cpu_start = get_cpu_seconds()
            for _ in range(runs // round_count):
                start = time.perf_counter()
                task()
                wall_seconds[name].append(time.perf_counter() - start)
            cpu_seconds[name] += get_cpu_seconds() - cpu_start
    return {
        name: (statistics.median(wall_seconds[name]), cpu_seconds[name] / runs) for name in tasks
    }


def report_throughput(nlp: Parser, text: str, port: int, server: psutil.Process) -> None:
    """`parse_files` is the command without its start-up time, which would favor the server."""
    form = f'--{_BOUNDARY}\r\nContent-Disposition: form-data; name="data"\r\n\r\n{text}'
    form_body = f"{form}\r\n--{_BOUNDARY}--\r\n".encode()
    form_type = f"multipart/form-data; boundary={_BOUNDARY}"
    json_body = json.dumps({"text": text}, ensure_ascii=False).encode()
    word_count = sum(map(len, nlp.split(text)))
    print(f"One request of {word_count:,} words")
    with tempfile.TemporaryDirectory() as directory:
        (path := Path(directory, "input.txt")).write_bytes(text.encode())
        tasks = {
            "command, CoNLL-U": lambda: nlp.parse_files([path], path.with_suffix(".conllu")),
            "/process": lambda: Client(port).send_request(
                "/process?tokenizer&tagger&parser", form_body, form_type
            ),
            "command, JSON": lambda: nlp.parse_files([path], path.with_suffix(".jsonl")),
            "/parse": lambda: Client(port).send_request("/parse", json_body),
        }
        timings = time_interleaved(tasks, THROUGHPUT_RUNS, server)
        if json.loads(tasks["/process"]())["result"] != path.with_suffix(".conllu").read_text():
            raise SystemExit("the server's result differs from the command's")
    for name, (wall, cpu) in timings.items():
        print(f"  {name:18}{word_count / wall:>10,.0f} words/s{word_count / cpu:>10,.0f} per CPU s")
    for name, baseline in ("/process", "command, CoNLL-U"), ("/parse", "command, JSON"):
        wall, cpu = (a / b for a, b in zip(timings[baseline], timings[name], strict=True))
        print(f"  {name}: {wall:.0%} of the command's speed, {cpu:.0%} by CPU time (target: 80%)")


def report_latency(nlp: Parser, port: int, server: psutil.Process) -> None:
    client, body = Client(port), json.dumps({"text": SENTENCE}).encode()
    tasks = {
        "nlp(text)": lambda: nlp(SENTENCE),
        "/health": lambda: client.send_request("/health"),
        "/parse": lambda: client.send_request("/parse", body),
    }
    timings = time_interleaved(tasks, LATENCY_RUNS, server)
    call, round_trip, _ = timings.values()
    timings["target"] = 3 * call[0] + round_trip[0], 3 * call[1] + round_trip[1]
    print("One sentence (the target is 3 times nlp(text), plus the round trip of /health)")
    for name, (wall, cpu) in timings.items():
        print(f"  {name:18}{wall * 1000:>7.2f} ms{cpu * 1000:>7.2f} ms of CPU time")


def report_memory(text: str, request_count: int) -> None:
    """Each request has another number in it, so a cache keyed by words or texts would grow."""
    words = text.split()

    def send_requests(numbers: range) -> None:
        client = Client(port)
        for number in numbers:
            start = 7 * number % len(words)
            sentence = " ".join([str(number), *words[start : start + 7]])
            client.send_request("/parse", json.dumps({"text": sentence, "model": "en"}).encode())

    step = request_count // MEMORY_STEPS
    print("Resident memory of a new server")
    with start_server() as (port, server), ThreadPoolExecutor(MEMORY_CLIENTS) as pool:
        previous_count = 0
        for count in [step // 10, *range(step, request_count + 1, step)]:
            numbers = range(previous_count, count)
            shards = [numbers[index::MEMORY_CLIENTS] for index in range(MEMORY_CLIENTS)]
            list(pool.map(send_requests, shards))
            previous_count, megabytes = count, server.memory_info().rss / 2**20
            print(f"  after {count:>7,} requests{megabytes:>8.1f} MB", flush=True)


def main() -> None:
    command = argparse.ArgumentParser(description=__doc__)
    command.add_argument("file", help="English text, of which the first 3 MB are used")
    command.add_argument("--requests", type=int, default=100_000, help="for memory; 0 skips it")
    arguments = command.parse_args()
    with open_input(arguments.file) as stream:
        text = stream.read(MAX_BODY_BYTES * 3 // 4).decode(errors="ignore")
    nlp = Parser.load()
    with start_server() as (port, server):
        report_latency(nlp, port, server)
        report_throughput(nlp, text, port, server)
    if arguments.requests:
        report_memory(text, arguments.requests)


if __name__ == "__main__":
    main()
