"""Time cubeparse beside its peers, on one thread.

    python scripts/benchmark.py JOB --text DIR --work DIR [--udpipe MODEL] [--baseline DIR] [MODEL…]

--text has plain text, one paragraph per line, as *.txt.gz. --baseline is another checkout of
cubeparse, to time in the same run. Needs the extra [bench] and spaCy's en_core_web_sm. The jobs:
    text     one million words of raw text to CoNLL-U, from file to file, with start-up
    tagged   the same text as tagged CoNLL-U
    latency  a Python call and a command on one sentence, with a warm and a cold kernel cache
"""

import argparse
import gzip
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
TEXT_WORDS = 1_000_000
CALL_COUNT = 1000
RUN_COUNT = 3


class Measurement(NamedTuple):
    seconds: float
    peak_megabytes: int
    output: str


def read_paragraphs(directory: Path) -> list[str]:
    texts = (gzip.decompress(path.read_bytes()).decode() for path in sorted(directory.glob("*.gz")))
    return [line for text in texts for line in text.split("\n") if line.strip()]


def sample_paragraphs(paragraphs: list[str], word_count: int) -> list[str]:
    """Return evenly spaced paragraphs with about `word_count` words in all."""
    step = max(1, count_words(paragraphs) / word_count)
    return [paragraphs[int(index * step)] for index in range(int(len(paragraphs) / step))]


def count_words(paragraphs: list[str]) -> int:
    return sum(len(paragraph.split()) for paragraph in paragraphs)


def run_python(*arguments: object, variables: Mapping[str, str] = frozendict()) -> Measurement:
    command = [sys.executable, "-P", *map(str, arguments)]
    environment, start = {**os.environ, **ONE_THREAD, **variables}, time.perf_counter()
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Measurement(time.perf_counter() - start, usage.ru_maxrss >> 10, output)


def measure_median(*arguments: object, variables: Mapping[str, str] = frozendict()) -> Measurement:
    runs = (run_python(*arguments, variables=variables) for _ in range(RUN_COUNT))
    return statistics.median_low(runs)


def run_udpipe(model_path: str, input_format: str, input_path: str, output_path: str) -> None:
    from ufal.udpipe import Model, Pipeline

    model = Model.load(model_path)
    tagger = Pipeline.NONE if input_format == "conllu" else Pipeline.DEFAULT
    pipeline = Pipeline(model, input_format, tagger, "beam_search=1", "conllu")
    with (
        open(input_path, encoding="utf-8") as lines,
        open(output_path, "w", encoding="utf-8") as out,
    ):
        while chunk := lines.read(1 << 20):
            while not chunk.endswith("\n\n") and (line := lines.readline()):
                chunk += line
            out.write(pipeline.process(chunk))


def load_pipeline(name: str) -> Callable[[str], object]:
    if name == "spacy":
        import spacy

        return spacy.load("en_core_web_sm", exclude=["ner"])
    from parser import Parser

    return Parser.load(name or None)


def run_spacy(input_path: str) -> None:
    """Text to `Doc`: spaCy does not have to write any output."""
    for _ in load_pipeline("spacy").pipe(Path(input_path).read_text("utf-8").split("\n\n")):
        pass


def print_call_seconds(name: str, input_path: str) -> None:
    nlp, sentences = load_pipeline(name), Path(input_path).read_text("utf-8").split("\n")
    for _ in range(2):  # The first pass loads the kernels.
        start = time.perf_counter()
        for sentence in sentences:
            nlp(sentence)
    print((time.perf_counter() - start) / len(sentences))


def list_systems(arguments: argparse.Namespace) -> list[tuple[str, str, dict[str, str]]]:
    """Return the name, the model and the environment variables of each cubeparse to time."""
    systems = [(Path(model).name or "built-in", model, {}) for model in ["", *arguments.models]]
    if arguments.baseline:
        systems.insert(0, ("baseline", "", {"PYTHONPATH": str(arguments.baseline)}))
    return systems


def create_parse_command(model: str | None, *options: object) -> list[object]:
    return ["-m", "parser", "parse", *(["--model", model] if model else []), *options]


def benchmark_throughput(arguments: argparse.Namespace, paragraphs: list[str]) -> None:
    input_path, output_path = arguments.work / "input.txt", arguments.work / "output.conllu"
    input_path.write_text("\n\n".join(paragraphs), "utf-8")
    word_count, peers, is_tagged = count_words(paragraphs), {}, arguments.job == "tagged"
    print(f"{word_count:,} words, counted between spaces")

    def report(name: str, seconds: float) -> None:
        ratios = "".join(f"{other / seconds:8.2f}x {peer}" for peer, other in peers.items())
        print(
            f"{name:<28}{seconds:8.2f} s{word_count / seconds:12,.0f} words/s{ratios}", flush=True
        )

    if is_tagged:
        text_path, input_path = input_path, arguments.work / "input.conllu"
        run_python(*create_parse_command("", text_path, "--output", input_path))
    else:
        peers["spaCy"] = run_python(__file__, "run_spacy", input_path).seconds
    if arguments.udpipe:
        options = arguments.udpipe, "conllu" if is_tagged else "tokenize", input_path, output_path
        peers["UDPipe"] = run_python(__file__, "run_udpipe", *options).seconds
    for name, seconds in peers.items():
        report(name, seconds)
    for name, model, variables in list_systems(arguments):
        command = create_parse_command(model, input_path, "--output", output_path, "--threads")
        run_python(*command, 2, variables=variables)  # Fills the kernel cache.
        seconds = measure_median(*command, 1, variables=variables).seconds
        report(name, seconds)
        report(f"{name}, two threads", run_python(*command, 2, variables=variables).seconds)
        if name == "baseline":
            peers[name] = seconds


def benchmark_latency(arguments: argparse.Namespace, paragraphs: list[str]) -> None:
    from parser import Parser

    documents = Parser.load("en").split_all(paragraphs[:: len(paragraphs) // CALL_COUNT])
    sentences = [document[0].text for document in documents]
    (calls_path := arguments.work / "sentences.txt").write_text("\n".join(sentences), "utf-8")
    (input_path := arguments.work / "sentence.txt").write_text("I ate fish in Rome.\n")
    seconds = float(run_python(__file__, "print_call_seconds", "spacy", calls_path).output)
    print(f"{'spaCy':<20}call {1000 * seconds:.3f} ms")
    for name, model, variables in list_systems(arguments):
        call = __file__, "print_call_seconds", model, calls_path
        seconds = min(
            float(run_python(*call, variables=variables).output) for _ in range(RUN_COUNT)
        )
        command = create_parse_command(model, input_path)
        with tempfile.TemporaryDirectory() as directory:
            variables = variables | {"NUMBA_CACHE_DIR": directory}
            cold = run_python(*command, variables=variables)
            warm = measure_median(*command, variables=variables)
        print(
            f"{name:<20}call {1000 * seconds:.3f} ms; command {warm.seconds:.2f} s and "
            f"{warm.peak_megabytes} MB; with a cold cache {cold.seconds:.1f} s",
            flush=True,
        )


def create_argument_parser(description: str | None, jobs: list[str]) -> argparse.ArgumentParser:
    command = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawTextHelpFormatter
    )
    command.add_argument("job", choices=jobs)
    for name in "--text", "--work":
        command.add_argument(name, type=Path, required=True)
    return command


def main() -> None:
    workers = {worker.__name__: worker for worker in (run_udpipe, run_spacy, print_call_seconds)}
    if sys.argv[1:] and sys.argv[1] in workers:
        return workers[sys.argv[1]](*sys.argv[2:])
    command = create_argument_parser(__doc__, ["text", "tagged", "latency"])
    command.add_argument("models", nargs="*")
    for name in "--udpipe", "--baseline":
        command.add_argument(name, type=Path)
    arguments = command.parse_intermixed_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    benchmark = benchmark_latency if arguments.job == "latency" else benchmark_throughput
    benchmark(arguments, sample_paragraphs(read_paragraphs(arguments.text), TEXT_WORDS))


if __name__ == "__main__":
    main()
