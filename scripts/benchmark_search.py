"""Compare `cubeparse search` with spaCy's DependencyMatcher and Udapi on one three-node query.

Each system counts the verbs' subject-object pairs in a CoNLL-U file, on one thread.
Usage: python scripts/benchmark_search.py TREEBANK.conllu
"""

import argparse
import contextlib
import io
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

lazy import spacy
lazy from spacy.matcher import DependencyMatcher
lazy from spacy.tokens import Doc
lazy from udapi.core.document import Document

lazy from parser import read_conllu
lazy from parser.cli import main as run_cubeparse

QUERY = "pattern { V [upos=VERB]; V -[nsubj]-> S; V -[obj]-> O }"
SPACY_PATTERN = [
    {"RIGHT_ID": "V", "RIGHT_ATTRS": {"POS": "VERB"}},
    {"LEFT_ID": "V", "REL_OP": ">", "RIGHT_ID": "S", "RIGHT_ATTRS": {"DEP": "nsubj"}},
    {"LEFT_ID": "V", "REL_OP": ">", "RIGHT_ID": "O", "RIGHT_ATTRS": {"DEP": "obj"}},
]


def report_speed(name: str, word_count: int, count_matches: Callable[[], int], runs: int) -> int:
    """Print the best of `runs` timings, and return the match count."""
    timings = []
    for _ in range(runs):
        wall_start, cpu_start = time.perf_counter(), time.process_time()
        match_count = count_matches()
        timings.append((time.perf_counter() - wall_start, time.process_time() - cpu_start))
    wall_speed, cpu_speed = (word_count / min(seconds) for seconds in zip(*timings, strict=True))
    print(f"{name:42}{wall_speed:>12,.0f} words/s {cpu_speed:>12,.0f} per CPU second", flush=True)
    return match_count


def count_with_cubeparse(path: Path) -> int:
    output = io.BytesIO()
    with contextlib.redirect_stdout(io.TextIOWrapper(output)):
        run_cubeparse(["search", QUERY, str(path), "--count", "--threads", "1"])
        return int(output.getvalue())


def count_with_udapi(document: Document) -> int:
    count = 0
    for node in document.nodes:
        if node.upos == "VERB":
            relations = [child.deprel for child in node.children]
            count += relations.count("nsubj") * relations.count("obj")
    return count


def compare_systems(path: Path, runs: int) -> None:
    """Exit if the systems' match counts differ."""
    vocab = spacy.blank("xx").vocab
    docs = [
        Doc(
            vocab,
            words=[word.form for word in sentence],
            pos=[word.upos or "X" for word in sentence],
            heads=[(word.head or word.id) - 1 for word in sentence],
            deps=[word.deprel or "dep" for word in sentence],
        )
        for sentence in read_conllu(path)
    ]
    word_count, matcher = sum(map(len, docs)), DependencyMatcher(vocab)
    matcher.add("query", [SPACY_PATTERN])
    document = Document(str(path))
    systems: dict[str, Callable[[], int]] = {
        "cubeparse, from the file": lambda: count_with_cubeparse(path),
        "Udapi, from the file": lambda: count_with_udapi(Document(str(path))),
        "Udapi, trees in memory": lambda: count_with_udapi(document),
        "spaCy DependencyMatcher, Docs in memory": lambda: sum(len(matcher(doc)) for doc in docs),
    }
    counts = {name: report_speed(name, word_count, count, runs) for name, count in systems.items()}
    if len(set(counts.values())) > 1:
        sys.exit(f"the match counts differ: {counts}")
    print(f"All find {max(counts.values()):,} matches in {word_count:,} words.")


def measure_command(path: Path, word_count: int, options: list[str]) -> None:
    """Time a new process, with its start-up."""
    command = [sys.executable, "-m", "parser", "search", QUERY, str(path), "--threads", "1"]
    start = time.perf_counter()
    with subprocess.Popen([*command, *options], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"the command failed with wait status {status}")
    print(
        f"{f'{word_count:,} words, {" ".join(options)}':42}"
        f"{word_count / (time.perf_counter() - start):>12,.0f} words/s "
        f"{word_count / (usage.ru_utime + usage.ru_stime):>12,.0f} per CPU second, "
        f"peak memory {usage.ru_maxrss >> 10} MB",
        flush=True,
    )


def main() -> None:
    command = argparse.ArgumentParser(description=__doc__)
    command.add_argument("treebank", type=Path, help="an uncompressed CoNLL-U file")
    command.add_argument("--runs", type=int, default=3, help="timings per system")
    command.add_argument("--copies", type=int, default=100, help="of the treebank, for the command")
    arguments = command.parse_args()
    data = arguments.treebank.read_bytes()
    word_count = sum(line.partition(b"\t")[0].isdigit() for line in io.BytesIO(data))
    # First, as a child's peak memory starts at that of its parent.
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "corpus.conllu")
        for copy_count in max(arguments.copies // 10, 1), arguments.copies:
            with path.open("wb") as stream:
                stream.writelines([data] * copy_count)
            measure_command(path, word_count * copy_count, ["--count"])
        for options in ["--count-by", "V.lemma"], ["--format", "kwic"]:
            measure_command(path, word_count * arguments.copies, options)
    compare_systems(arguments.treebank, arguments.runs)


if __name__ == "__main__":
    main()
