"""Fixed trees, so that these tests do not depend on any model."""

import functools
import re
from pathlib import Path

from parser import Meaning, Sentence

DATA = Path(__file__).parent / "data"


def read_data_lines(path):
    return [line for line in path.read_text("utf-8").splitlines() if line and line[0] != "#"]


def read_inferences(path):
    """Return (premises, conclusion, whether it follows) for each line."""
    rows = (re.split(" ([=/])> ", line) for line in read_data_lines(path))
    return [(premises, conclusion, sign == "=") for premises, sign, conclusion in rows]


def read_answers(path):
    """Return (question, expected result of `Questions.answer`) for each line."""
    special = {"no match": None, "none": []}
    rows = (line.split("\t") for line in read_data_lines(path))
    return [(question, special.get(answer, answer.split("|"))) for question, answer in rows]


def build_sentence(notation, text=None):
    """Build a sentence from FORM[|LEMMA]/UPOS/HEAD/DEPREL[/FEATS] for each word."""
    lines, offset = [], 0
    for word_id, word in enumerate(notation.split(), 1):
        spelling, upos, head, deprel, *feats = word.split("/")
        form, _, lemma = spelling.partition("|")
        misc = "_"
        if text:
            offset = text.index(form, offset) + len(form)
            misc = "SpaceAfter=No" if text[offset : offset + 1].strip() else "_"
        columns = word_id, form, lemma or form, upos, "_", "".join(feats) or "_", head, deprel
        lines.append("\t".join(map(str, [*columns, "_", misc])) + "\n")
    return Sentence.from_conllu("".join(lines))


@functools.cache
def load_trees():
    return dict(line.split("\t") for line in read_data_lines(DATA / "trees.tsv"))


def parse_fixed(text, input_format=None):
    """Stand in for a `Parser`, with the trees of `data/trees.tsv`."""
    texts = re.split(r"(?<=[.?!]) (?=[A-Z])", text) if text else []
    return [build_sentence(load_trees()[sentence], sentence) for sentence in texts]


def parse_meanings(text):
    return [Meaning(sentence) for sentence in parse_fixed(text)]


def parse_meaning(text):
    (meaning,) = parse_meanings(text)
    return meaning
