import json

import pytest
import safetensors.numpy

from parser import Diora, Parser, read_conllu
from tests.support import FIXTURES, SAMPLE

FORMAT_1 = FIXTURES / "format1"
PARSERS = ["transition", "linear", "graph", "graph-linear", "transformer"]


def load_expected(name):
    return json.loads((FORMAT_1 / f"{name}.json").read_text("utf-8"))


@pytest.fixture(params=PARSERS)
def name(request):
    return request.param


@pytest.mark.parametrize("is_resaved", [False, True])
def test_format_1_model_reproduces_its_parses(name, is_resaved, tmp_path):
    nlp, expected = Parser.load(FORMAT_1 / f"{name}.model"), load_expected(name)
    if is_resaved:
        nlp.save(tmp_path / "resaved.model")
        nlp = Parser.load(tmp_path / "resaved.model")
    sentences = nlp.pipe(read_conllu(SAMPLE), confidence=True)
    assert [[[word.head, word.deprel] for word in each] for each in sentences] == expected["tagged"]
    if "text" in expected:
        document = nlp((FORMAT_1 / "text.txt").read_text("utf-8"))
        rows = [[[w.form, w.lemma, w.upos, w.head, w.deprel] for w in each] for each in document]
        assert rows == expected["text"]


def test_migration_keeps_every_tensor(name):
    path = FORMAT_1 / f"{name}.model"
    migrated = {array.tobytes() for array in Parser.load(path).model.weights.values()}
    tensors = safetensors.numpy.load_file(path)
    # The lemmatizer's are converted, and its lemmas are checked above.
    assert {tensors[key].tobytes() for key in tensors if "lemmatizer." not in key} <= migrated


def test_format_1_diora_model_reproduces_its_trees():
    diora = Diora.load(FORMAT_1 / "diora.model")
    trees = [diora.parse([word.form for word in sentence]) for sentence in read_conllu(SAMPLE)]
    assert [" ".join(str(tree).split()) for tree in trees] == load_expected("diora")
