"""Data and checks that several test files use."""

import io
import itertools
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st

from parser import Parser, Sentence
from parser.pipeline.model import Model

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "examples" / "sample.conllu"
SHARED = ROOT.parent / "shared"
FIXTURES = ROOT / "tests" / "fixtures"

needs_shared = pytest.mark.skipif(
    not SHARED.is_dir(), reason="needs the treebanks and format cases in ../shared"
)


def row(word_id, form, upos="_", head="_", deprel="_", xpos="_", feats="_", lemma="_", misc="_"):
    return f"{word_id}\t{form}\t{lemma}\t{upos}\t{xpos}\t{feats}\t{head}\t{deprel}\t_\t{misc}\n"


def sentence_of(heads):
    """Word i is called wi, and its relation ri."""
    rows = (
        row(word_id, f"w{word_id}", "X", head, f"r{word_id}")
        for word_id, head in enumerate(heads, 1)
    )
    return Sentence.from_conllu("".join(rows))


def ancestors(heads, word):
    result = []
    while word and len(result) <= len(heads):
        word = heads[word - 1]
        result.append(word)
    return result


def is_tree(heads):
    in_range = all(0 <= head <= len(heads) for head in heads)
    words = range(1, len(heads) + 1)
    return in_range and list(heads).count(0) == 1 and all(0 in ancestors(heads, w) for w in words)


def is_projective(heads):
    arcs = [sorted(arc) for arc in enumerate(heads, 1)]
    return not any(a < c < b < d for (a, b), (c, d) in itertools.permutations(arcs, 2))


def all_trees(size):
    return [heads for heads in itertools.product(range(size + 1), repeat=size) if is_tree(heads)]


@st.composite
def trees(draw, max_size=12):
    order = draw(st.permutations(range(1, draw(st.integers(1, max_size)) + 1)))
    heads = [0] * len(order)
    for word_id, word in enumerate(order[1:], 1):
        heads[word - 1] = order[draw(st.integers(0, word_id - 1))]
    return heads


def with_random_weights(nlp, seed, scale=1.0):
    rng = np.random.default_rng(seed)
    weights = {
        name: (scale * rng.standard_normal(array.shape)).astype(np.float16)
        if array.dtype.kind == "f"
        else array
        for name, array in nlp.model.weights.items()
    }
    # Embeddings are bytes of up to 127, times these scales.
    weights |= {name: array / 64 for name, array in weights.items() if name.endswith(".scales")}
    return Parser(Model(nlp.model.metadata, weights))


def create_sentence(rows):
    """`rows` has "form UPOS head relation" for each word, separated by commas."""
    fields = (item.split() for item in rows.split(", "))
    return Sentence.from_conllu("".join(row(i, *values) for i, values in enumerate(fields, 1)))


def find_validation_errors(text, directory):
    """Return the test ids of the UD validator's errors at level 2."""
    from udtools import Validator

    (path := directory / "validated.conllu").write_text(text, "utf-8")
    output = io.StringIO()
    Validator(lang="ud", level=2, output=output).validate_files([str(path)])
    return re.findall(r"\[L\d \w+ ([\w-]+)\]", output.getvalue())
