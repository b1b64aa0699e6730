"""Time each format and interface, and measure memory and clusters on large inputs.

    python scripts/benchmark_scale.py JOB --text DIR --work DIR [--model MODEL]

--text has plain text, one paragraph per line, as *.txt.gz. Needs the extra [dev]. The jobs:
    formats   each input and output format, and the Python interfaces, on one thread
    evaluate  beside udeval, on a million words
    memory    peak memory and time on 10 and 100 million words, from a pipe
    cluster   one Dask worker and two, on this machine
"""

import functools
import json
import os
import subprocess
import sys
import time
import timeit
from pathlib import Path

from benchmark import (
    ONE_THREAD,
    count_words,
    create_argument_parser,
    create_parse_command,
    measure_median,
    read_paragraphs,
    run_python,
    sample_paragraphs,
)

from parser import Parser, read_conllu


def report_speed(name: str, word_count: int, seconds: float) -> None:
    print(f"{name:<40}{seconds:8.2f} s{word_count / seconds:12,.0f} words/s", flush=True)


def read_attributes(documents) -> None:
    for document in documents:
        for sentence in document:
            for word in sentence:
                _ = word.id, word.form, word.lemma, word.upos, word.xpos, word.feats
                _ = word.head, word.deprel


def benchmark_formats(paragraphs: list[str], work: Path, model: str | None) -> None:
    import spacy

    nlp, paragraphs = Parser.load(model), sample_paragraphs(paragraphs, 200_000)
    (text := work / "a.txt").write_text("\n\n".join(paragraphs), "utf-8")
    (one_line := work / "line.txt").write_text(" ".join(paragraphs), "utf-8")
    (records := work / "a.jsonl").write_text("\n".join(json.dumps({"text": p}) for p in paragraphs))
    nlp.parse_files(text, tagged := work / "a.conllu")
    sentences = list(read_conllu(tagged))
    texts = [sentence.text for sentence in sentences]
    (lines := work / "lines.txt").write_text("\n".join(texts), "utf-8")

    def bind_files(path: Path, suffix: str, **options: object):
        output = work / f"out.{suffix}"
        return functools.partial(nlp.parse_files, path, output, threads=1, **options)

    jobs = {
        f"{path.suffix[1:]} to {suffix}": bind_files(path, suffix)
        for path in (text, tagged, records)
        for suffix in ("conllu", "jsonl", "parquet")
    }
    jobs |= {
        f"txt to {name}": bind_files(text, name) for name in ("conllu.gz", "csv", "tree", "html")
    }
    jobs |= {name: bind_files(lines, "conllu", input_format=name) for name in ("lines", "tokens")}
    jobs["all on one line"] = bind_files(one_line, "conllu")
    for name, value in ("confidence", True), ("beam", 8), ("enhanced", True), ("offsets", True):
        jobs[f"{name}={value}"] = bind_files(text, "conllu", **{name: value})
    word_lists = [[word.form for word in sentence] for sentence in sentences]
    tokenlists, blank = [sentence.to_tokenlist() for sentence in sentences], spacy.blank("en")
    blank.add_pipe("cubeparse", config={"model": model})
    del sentences
    jobs |= {
        "pipe, texts": lambda: sum(map(len, nlp.pipe(paragraphs, threads=1))),
        "pipe, reading every attribute": lambda: read_attributes(nlp.pipe(paragraphs, threads=1)),
        "pipe, lists of words": lambda: list(nlp.pipe(word_lists, threads=1)),
        "pipe, TokenLists": lambda: list(nlp.pipe(tokenlists, threads=1)),
        "one call per sentence": lambda: sum(map(len, map(nlp, texts))),
        "spaCy component": lambda: list(blank.pipe(paragraphs)),
    }
    for name, job in jobs.items():
        seconds = timeit.repeat(job, "import gc; gc.enable()", number=1, repeat=2)
        report_speed(name, count_words(paragraphs), min(seconds))  # The first run may compile.


def benchmark_evaluate(paragraphs: list[str], work: Path, model: str | None) -> None:
    nlp, gold, predicted = Parser.load(model), work / "gold.conllu", work / "predicted.conllu"
    text = work / "a.txt"
    text.write_text("\n\n".join(sample_paragraphs(paragraphs, 860_000)), "utf-8")
    nlp.parse_files(text, gold)
    nlp.parse_files(text, predicted, input_format="lines")  # Other sentences, so other trees.
    word_count = sum(map(len, read_conllu(gold)))
    seconds = measure_median("-m", "parser", "evaluate", gold, "--predicted", predicted).seconds
    peer_seconds = run_python(Path(sys.executable).with_name("udeval"), gold, predicted).seconds
    report_speed("cubeparse evaluate", word_count, seconds)
    report_speed(f"udeval: {peer_seconds / seconds:.1f} times as long", word_count, peer_seconds)


def benchmark_memory(paragraphs: list[str], work: Path, model: str | None) -> None:
    """Each pass respells some words, so that no cache can level off."""
    for target_count in 10_000_000, 100_000_000:
        command = [sys.executable, *create_parse_command(model, "--threads", "1")]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
        start, word_count = time.perf_counter(), 0
        with subprocess.Popen(command, env=os.environ | ONE_THREAD, **pipes) as process:
            while word_count < target_count:
                sample = paragraphs[word_count % 10 :: 40]
                text = "\n\n".join([*sample, ""]).replace("tion ", f"{word_count % 997}tion ")
                process.stdin.write(text.encode())
                word_count += text.count(" ") + len(sample) + 1
            status = Path(f"/proc/{process.pid}/status").read_text()
        peak = int(status.partition("VmHWM:")[2].split()[0]) >> 10
        report_speed(
            f"{word_count:,} words, peak {peak} MB", word_count, time.perf_counter() - start
        )


def benchmark_cluster(paragraphs: list[str], work: Path, model: str | None) -> None:
    from distributed import LocalCluster

    paragraphs = sample_paragraphs(paragraphs, 4_000_000)
    (text := work / "a.txt").write_text("\n\n".join(paragraphs), "utf-8")
    (warm_up := work / "short.txt").write_text("\n\n".join(paragraphs[:10_000]), "utf-8")
    for count in 1, 2:
        options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
        with LocalCluster(n_workers=count, **options) as cluster:
            flags = "--scheduler", cluster.scheduler_address, "--output", work / "out.conllu"
            run_python(*create_parse_command(model, warm_up, *flags))
            seconds = run_python(*create_parse_command(model, text, *flags)).seconds
            report_speed(f"Dask workers: {count}", count_words(paragraphs), seconds)


if __name__ == "__main__":
    functions = benchmark_formats, benchmark_evaluate, benchmark_memory, benchmark_cluster
    jobs = {function.__name__.removeprefix("benchmark_"): function for function in functions}
    command = create_argument_parser(__doc__, list(jobs))
    command.add_argument("--model")
    arguments = command.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    jobs[arguments.job](read_paragraphs(arguments.text), arguments.work, arguments.model)
