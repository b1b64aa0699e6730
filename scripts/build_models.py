"""Rebuild built-in models, each from its config in scripts/models, into parser/models.

The data directory has the sources that docs/model-card.md credits:

    treebanks/NAME/{train,dev}.conllu[.xz]   NAME as in BUILDS
    text/*.txt.gz                            English, a paragraph per line
    lexicon/en_wordnet.tsv.gz

Completed steps are kept in the work directory, so a rerun resumes.
A distilled model needs the extra [transformer].
"""

import argparse
import dataclasses
import logging
import random
import statistics
from pathlib import Path

from parser import Parser, distill, train
from parser.io.files import read_text, write_atomically
from parser.pipeline.lookup import BUILT_IN_DIRECTORY

SCRIPTS = Path(__file__).parent

EDITED_SOURCES = "ntrex", "onestopenglish", "wikipedia"  # The treebank has little such text.
EDITED_WEIGHT = 1.6
HELD_OUT_SOURCE, HELD_OUT_LINES = "ntrex", 500  # For comparing the student with the teacher.


@dataclasses.dataclass(frozen=True)
class Build:
    """Paths are relative to the data directory, unless they are absolute."""

    treebank: str
    text_directory: str | None = None
    pseudo_labeled_words: int = 0  # Counted between spaces. With 0, there is no teacher.
    lexicons: tuple[str | Path, ...] = ()
    abbreviations: Path | None = None


BUILDS = {
    "en": Build(
        "en_ewt",
        "text",
        2_000_000,
        ("lexicon/en_wordnet.tsv.gz", SCRIPTS / "english_lexicon.tsv"),
        SCRIPTS / "english_abbreviations.txt",
    ),
    "zh": Build("zh_gsdsimp"),
    "ja": Build("ja_gsd"),
    "pt": Build("pt_bosque"),
    "sv": Build("sv_talbanken"),
    "da": Build("da_ddt"),
    "nb": Build("no_bokmaal"),
}


class ModelBuilder:
    def __init__(self, code: str, data_directory: Path, work_directory: Path, device: str) -> None:
        self.build, self.config = BUILDS[code], SCRIPTS / "models" / f"{code}.yaml"
        self.data_directory, self.work_directory = data_directory, work_directory / code
        treebank = data_directory / "treebanks" / self.build.treebank
        self.options = {"resume": True, "device": device} | {
            name: path if (path := treebank / f"{name}.conllu").exists() else f"{path}.xz"
            for name in ("train", "dev")
        }
        self.text_paths = []
        if self.build.text_directory:
            self.text_paths = sorted((data_directory / self.build.text_directory).glob("*.txt.gz"))
            if not self.text_paths:
                raise SystemExit(f"{data_directory / self.build.text_directory}: no *.txt.gz files")

    def build_model(self) -> Path:
        self.work_directory.mkdir(parents=True, exist_ok=True)
        options = {
            "config": self.config,
            "text": self.text_paths,
            "lexicon": self.join_lexicons(),
            "abbreviations": self.build.abbreviations,
        }
        if not self.build.pseudo_labeled_words:
            return self.train_once("final", **options)
        # The student reads only the selected text, and its lemmatizer reads all of it.
        options |= {"init_model": self.distill_student(), "abbreviations": None}
        return self.train_once("final", stages="lemmatizer", **options)

    def train_once(self, name: str, **options: object) -> Path:
        if not (path := self.work_directory / f"{name}.model").exists():
            train(output=path, **self.options, **options)
        return path

    def distill_student(self) -> Path:
        if not (path := self.work_directory / "student.model").exists():
            distill(
                self.train_once("teacher", config="transformer"),
                self.select_text(),
                output=path,
                input_format="paragraphs",
                labelled=self.work_directory / "labelled",
                config=self.config,
                abbreviations=self.build.abbreviations,
                **self.options,
            )
        return path

    def join_lexicons(self) -> Path | None:
        if not self.build.lexicons:
            return None
        texts = (read_text(self.data_directory / name) for name in self.build.lexicons)
        (path := self.work_directory / "lexicon.tsv").write_text("\n".join(texts), "utf-8")
        return path

    def select_text(self) -> Path:
        if not (path := self.work_directory / "selected.txt").exists():
            paragraphs, remaining = self.rank_paragraphs(), self.build.pseudo_labeled_words
            with write_atomically(path) as stream:
                for paragraph in paragraphs:
                    if (remaining := remaining - len(paragraph.split())) >= 0:
                        stream.write(f"{paragraph}\n".encode())
        return path

    def rank_paragraphs(self) -> list[str]:
        """Shuffle, favouring small sources, edited text, and paragraphs that are hard to parse."""
        baseline = Parser.load(self.train_once("baseline", config="balanced"))
        rng, ranked = random.Random(1), []
        for path in self.text_paths:
            lines = [line for line in read_text(path).split("\n") if line.strip()]
            if path.name.startswith(HELD_OUT_SOURCE):
                held_out = "\n".join(lines[-HELD_OUT_LINES:])
                (self.work_directory / "held-out.txt").write_text(held_out, "utf-8")
                del lines[-HELD_OUT_LINES:]
            weight = sum(map(len, lines)) ** -0.4
            weight *= EDITED_WEIGHT if path.name.startswith(EDITED_SOURCES) else 1
            for line, document in zip(lines, baseline.pipe(lines, confidence=True), strict=True):
                confidences = [word.confidence for sentence in document for word in sentence]
                error_rate = min(max(1 - statistics.fmean(confidences or [1]), 0.01), 0.25)
                ranked.append((rng.expovariate(weight * error_rate**2), line))
        return [line for _, line in sorted(ranked)]


def main() -> None:
    command = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    command.add_argument("codes", nargs="*", choices=BUILDS, help="default: all")
    command.add_argument("--data", type=Path, required=True, metavar="DIR")
    command.add_argument("--work", type=Path, required=True, metavar="DIR")
    command.add_argument("--device", default="cpu")
    arguments = command.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("cubeparse").setLevel(logging.INFO)
    for code in arguments.codes or BUILDS:
        path = ModelBuilder(code, arguments.data, arguments.work, arguments.device).build_model()
        Parser.load(path).save(BUILT_IN_DIRECTORY / f"{code}.model")


if __name__ == "__main__":
    main()
