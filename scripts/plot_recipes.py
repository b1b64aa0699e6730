"""Score models from raw text, time them, and plot accuracy against speed.

    python scripts/plot_recipes.py GOLD --table FILE --plot FILE [--udpipe MODEL] [NAME=MODEL]...

Each is timed on GOLD's own text, on one thread, once loaded. A row is added to the table, a JSON
file, for each; existing rows are plotted too. Needs the extras [bench, plot].
"""

import argparse
import json
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from parser import Parser, evaluate
from parser.corpus.chunking import read_batch
from parser.corpus.tokens import read_tokens
from parser.corpus.treebank_text import get_treebank_text

_QUICK_SECONDS, _RUNS = 2, 7


def measure_min_seconds(job: Callable[[], object]) -> float:
    times = list[float]()
    while len(times) < _RUNS and min(times, default=0) < _QUICK_SECONDS:
        started = time.perf_counter()
        job()
        times.append(time.perf_counter() - started)
    return min(times)


def measure_models(
    gold: Path, models: dict[str, str], udpipe: str | None
) -> dict[str, list[float]]:
    batch, rows = read_batch(gold), {}
    text = get_treebank_text(batch, read_tokens(batch))
    with tempfile.TemporaryDirectory() as directory:
        source, output = Path(directory, "a.txt"), Path(directory, "a.conllu")
        source.write_text(text, "utf-8")
        jobs: dict[str, Callable[[], object]] = {}
        for name, path in models.items():
            (nlp := Parser.load(path or None))("Some words. They load the kernels.")
            jobs[name] = lambda nlp=nlp: nlp.parse_files(source, output, threads=1)
        if udpipe:
            from ufal.udpipe import Model, Pipeline

            peer = Model.load(udpipe)
            for name, search in ("UDPipe", "beam_search=1"), ("UDPipe, beam", Pipeline.DEFAULT):
                pipeline = Pipeline(peer, "tokenize", Pipeline.DEFAULT, search, "conllu")
                jobs[name] = lambda pipeline=pipeline: output.write_text(
                    pipeline.process(text), "utf-8"
                )
        for name, job in jobs.items():
            speed = batch.word_count / measure_min_seconds(job)
            rows[name] = [round(evaluate(gold, predicted=output).las, 2), round(speed)]
            print(f"{name}: LAS {rows[name][0]}, {rows[name][1]:,} words/s", flush=True)
    return rows


def plot_results(rows: dict[str, list[float]], path: Path) -> None:
    """A row with no LAS is a vertical line."""
    from matplotlib.figure import Figure

    axes = (figure := Figure((7.5, 4.5), layout="constrained")).subplots()
    for name, (las, speed, *label_offset) in rows.items():
        color = "#777" if name[0].isupper() else "#2b62b0"
        if las is None:
            axes.axvline(speed, color=color, linestyle=":")
            axes.text(
                speed,
                0.97,
                f" {name}",
                va="top",
                color=color,
                transform=axes.get_xaxis_transform(),
            )
        else:
            axes.plot(speed, las, "o", color=color)
            axes.annotate(
                name, (speed, las), label_offset or (6, -3), textcoords="offset points", color=color
            )
    axes.set(xscale="log", xlabel="words per second, on one thread", ylabel="LAS from raw text")
    axes.margins(0.18, 0.08)
    axes.grid(alpha=0.3)
    figure.savefig(path, dpi=100)


if __name__ == "__main__":
    os.environ["OMP_NUM_THREADS"] = "1"
    command = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    command.add_argument("gold", type=Path)
    command.add_argument("models", nargs="*")
    command.add_argument("--udpipe")
    for option in "--table", "--plot":
        command.add_argument(option, type=Path, required=True)
    arguments = command.parse_intermixed_args()
    table = json.loads(arguments.table.read_text()) if arguments.table.exists() else {}
    table |= measure_models(
        arguments.gold, dict(pair.split("=") for pair in arguments.models), arguments.udpipe
    )
    arguments.table.write_text(json.dumps(table, indent=1))
    plot_results(table, arguments.plot)
