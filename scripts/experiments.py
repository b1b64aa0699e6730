"""Repeat the paper's experiments, and draw their tables and plot for docs/paper.md.

    python scripts/experiments.py --treebanks DIR --text DIR --work DIR

The treebank directory holds en_ewt and zh_gsd, each with train, dev and test.conllu; the text
directory holds English as *.txt.gz. Finished runs are cached in the work directory. Needs the
extra [experiments].
"""

import argparse
import gzip
import json
import time
from pathlib import Path
from typing import Any

import msgspec
import torch

from parser import Parser, evaluate, read_conllu, train
from parser.pipeline.model import Model

LANGUAGES = {"English": "en_ewt", "Chinese": "zh_gsd"}
EPOCHS = 8  # For every neural run here, to keep the total under half an hour.
ACTIVATIONS = {
    name: {"parser.network.activation": name} for name in ("tanh", "sigmoid", "relu", "identity")
}
RUNS: dict[str, dict[str, Any]] = {
    "cube": {},
    **ACTIVATIONS,
    "word vectors": {},
    "no label features": {"parser.slots.labels": []},
    "no tag features": {"parser.slots.tags": []},
    "neither": {"parser.slots.labels": [], "parser.slots.tags": []},
    "malt, arc-standard": {},
    "malt, arc-eager": {"parser.system": "arc-eager"},
}
PANELS = {
    "Activation": ["cube", *ACTIVATIONS],
    "Word vectors": ["cube", "word vectors"],
    "Features": ["cube", "no label features", "no tag features", "neither"],
    "Linear baselines": ["cube", "malt, arc-standard", "malt, arc-eager"],
}


def train_word_vectors(language: str, arguments: argparse.Namespace) -> Path:
    """Skip-gram vectors: from the plain text for English, from the training set for Chinese."""
    from gensim.models import Word2Vec

    path = arguments.work / f"{language}.vec"
    if not path.exists():
        if language == "English":
            files, split = sorted(arguments.text.glob("*.gz")), Parser.load().split
            texts = (gzip.decompress(file.read_bytes()).decode() for file in files)
            sentences = (
                sentence for text in texts for sentence in split(text.replace("\n", "\n\n"))
            )
        else:
            sentences = read_conllu(arguments.treebanks / LANGUAGES[language] / "train.conllu")
        words = [[word.form for word in sentence] for sentence in sentences]
        trained = Word2Vec(words, vector_size=50, window=2, sg=1, min_count=3, workers=1)
        trained.wv.save_word2vec_format(str(path))
    return path


def measure_speed(nlp: Parser, test: Path, words: int, work_directory: Path) -> float:
    times = []
    for _ in range(5):
        started = time.process_time()
        nlp.parse_files(test, work_directory / f"{test.parent.name}.out", threads=1)
        times.append(time.process_time() - started)
    return words / min(times)


def disable_word_cache(nlp: Parser) -> Parser:
    metadata, replace = nlp.model.metadata, msgspec.structs.replace
    config = replace(metadata.config, words=replace(metadata.config.words, cached=0))
    return Parser(Model(replace(metadata, config=config), nlp.model.weights))


def run_experiment(language: str, name: str, arguments: argparse.Namespace) -> dict[str, float]:
    directory, path = (
        arguments.treebanks / LANGUAGES[language],
        arguments.work / f"{language} {name}.model",
    )
    if not path.exists():
        config = "malt" if name.startswith("malt") else "paper"
        overrides = RUNS[name] | ({} if config == "malt" else {"training.epochs": EPOCHS})
        if name == "word vectors":
            overrides["words.vectors"] = str(train_word_vectors(language, arguments))
        options = {"dev": directory / "dev.conllu", "config": config, "overrides": overrides}
        train(directory / "train.conllu", path, **options, resume=True)
    nlp, test = Parser.load(path), directory / "test.conllu"
    scores = evaluate(test, nlp)
    timed = {"speed": nlp} | ({"uncached": disable_word_cache(nlp)} if name == "cube" else {})
    speeds = {
        key: measure_speed(model, test, scores.words, arguments.work)
        for key, model in timed.items()
    }
    return {"uas": scores.uas, "las": scores.las} | speeds


def print_table(results: dict[str, dict[str, dict[str, float]]]) -> None:
    print("| Run |" + "".join(f" {language} UAS / LAS | Words/s |" for language in results))
    print("|---|" + "--:|--:|" * len(results))
    for name in RUNS:
        cells = (runs[name] for runs in results.values())
        print(
            f"| {name} |"
            + "".join(
                f" {cell['uas']:.1f} / {cell['las']:.1f} | {cell['speed'] / 1e6:.2f}M |"
                for cell in cells
            )
        )
    cells = (runs["cube"] for runs in results.values())
    print(
        "| cube, word cache off |"
        + "".join(f" the same | {cell['uncached'] / 1e6:.2f}M |" for cell in cells)
    )


def plot_results(results: dict[str, dict[str, dict[str, float]]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((12, 3.4), layout="constrained")
    for axes, (title, names) in zip(figure.subplots(1, len(PANELS)), PANELS.items(), strict=True):
        for language, runs in results.items():
            axes.plot([runs[name]["uas"] for name in names], names, "o", label=language)
        axes.set(title=title, xlabel="test UAS", ylim=(len(names) - 0.5, -0.5))
        axes.grid(color="0.9")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    figure.savefig(path, dpi=90)


def main() -> None:
    command = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    for name in "--treebanks", "--text", "--work":
        command.add_argument(name, type=Path, required=True)
    command.add_argument("--languages", nargs="+", choices=LANGUAGES, default=list(LANGUAGES))
    arguments = command.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    results = {
        language: {name: run_experiment(language, name, arguments) for name in RUNS}
        for language in arguments.languages
    }
    (arguments.work / "results.json").write_text(json.dumps(results, indent=1))
    print_table(results)
    plot_results(results, arguments.work / "experiments.png")


if __name__ == "__main__":
    main()
