import pytest
from hypothesis import given
from hypothesis import strategies as st

from parser import Document, InputError, Sentence, evaluate, read_conllu
from tests.support import SAMPLE, SHARED, find_validation_errors, needs_shared, row, trees

RELATIONS = ["nsubj", "obj", "iobj", "xcomp", "conj", "cc", "case", "fixed", "obl", "acl:relcl"]


def create_tree(words):
    """`words` has "form UPOS head relation [FEATS]" for each word, separated by commas."""
    rows = []
    for word_id, item in enumerate(words.split(", "), 1):
        form, upos, head, relation, *feats = item.split()
        rows.append(row(word_id, form, upos, head, relation, feats=feats[0] if feats else "_"))
    return Sentence.from_conllu("".join(rows))


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (
            "She PRON 2 nsubj, washed VERB 0 root, and CCONJ 4 cc, dried VERB 2 conj, "
            "dishes NOUN 2 obj",
            "2:nsubj|4:nsubj 0:root 4:cc 2:conj:and 2:obj|4:obj",
        ),
        (
            "Left VERB 0 root, Because ADP 4 case, of ADP 2 fixed, rain NOUN 1 obl, "
            "snow NOUN 4 conj, or CCONJ 7 cc, hail NOUN 4 conj",
            "0:root 4:case 2:fixed 1:obl:because_of 1:obl:because_of|4:conj:or 7:cc "
            "1:obl:because_of|4:conj:or",
        ),
        (
            "We PRON 2 nsubj, asked VERB 0 root, him PRON 2 iobj, to PART 5 mark, try VERB 2 xcomp,"
            " singing VERB 5 xcomp",
            "2:nsubj 0:root 2:iobj|5:nsubj:xsubj|6:nsubj:xsubj 5:mark 2:xcomp 5:xcomp",
        ),
        (
            "Ann PROPN 2 nsubj, fell VERB 0 root, and CCONJ 5 cc, was AUX 5 aux:pass, "
            "hurt VERB 2 conj",
            "2:nsubj|5:nsubj:pass 0:root 5:cc 5:aux:pass 2:conj:and",
        ),
        (
            "house NOUN 0 root, in ADP 3 case, which PRON 5 obl PronType=Rel, I PRON 5 nsubj, "
            "live VERB 1 acl:relcl",
            "0:root|5:obl:in 3:case 1:ref 5:nsubj 1:acl:relcl",
        ),
        (
            "Šel VERB 0 root, do ADP 3 case, lesa NOUN 1 obl Case=Gen, @ ADP 5 case, 5 NUM 1 obl",
            "0:root 3:case 1:obl:do:gen 5:case 1:obl",
        ),
    ],
    ids=["shared dependents", "shared head", "control", "passive", "relative", "case"],
)
def test_enhancement(words, expected):
    sentence = create_tree(words).enhanced()
    assert (
        " ".join(line.split("\t")[8] for line in sentence.to_conllu().splitlines()[:-1]) == expected
    )


@given(trees(), st.data())
def test_graph_is_connected_sorted_and_without_loops(heads, data):
    words = (
        f"w VERB {head} {data.draw(st.sampled_from(RELATIONS)) if head else 'root'} "
        + data.draw(st.sampled_from(["_", "_", "PronType=Rel"]))
        for head in heads
    )
    sentence = create_tree(", ".join(words)).enhanced()
    edges = {word.id: [head for head, _ in word.deps] for word in sentence}
    assert all(ids == sorted(set(ids) - {word_id}) for word_id, ids in edges.items())
    reached = {0}
    for _ in heads:
        reached |= {word_id for word_id, ids in edges.items() if reached.intersection(ids)}
    assert len(reached) == len(heads) + 1


def test_long_coordination_has_a_bounded_graph():
    sentence = create_tree(
        ", ".join(["I PRON 2 nsubj, go VERB 0 root", *["go VERB 2 conj"] * 5000])
    )
    assert len(sentence.enhanced()[0].deps) == 64


def test_stage_equals_enhancing_afterwards(nlp, tmp_path):
    text = " ".join(sentence.text for sentence in read_conllu(SAMPLE))
    output = nlp(text, enhanced=True).to_conllu()
    assert output == Document(sentence.enhanced() for sentence in nlp(text)).to_conllu()
    assert find_validation_errors(output, tmp_path) == []


def test_json_and_tokenlist_have_the_edges(nlp, tmp_path):
    words = ["Dogs", "bark", "and", "run"]
    sentence = nlp.parse(words, upos=["NOUN", "VERB", "CCONJ", "VERB"], enhanced=True)
    assert sentence[0].deps == [(2, "nsubj"), (4, "nsubj")]
    tokens = nlp.parse(sentence.to_tokenlist(), enhanced=True)
    assert tokens[0]["deps"] == [("nsubj", 2), ("nsubj", 4)]
    (tmp_path / "a.conllu").write_text(sentence.to_conllu())
    nlp.parse_files(tmp_path / "a.conllu", tmp_path / "a.json", enhanced=True)
    assert '"deps":[[2,"nsubj"],[4,"nsubj"]]' in (tmp_path / "a.json").read_text()


def test_unparsed_sentence_does_not_affect_its_batch(tmp_path):
    (path := tmp_path / "a.conllu").write_text(f"{row(1, 'a', 'X', 0, 'root')}\n{row(1, 'b')}")
    parsed, unparsed = read_conllu(path)
    assert parsed.enhanced()[0].deps == [(0, "root")]
    with pytest.raises(InputError, match="HEAD must be"):
        unparsed.enhanced()


@needs_shared
def test_elas_from_gold_trees(tmp_path):
    gold = SHARED / "treebanks/en_ewt/dev.conllu"
    predicted = Document(sentence.enhanced() for sentence in read_conllu(gold))
    (tmp_path / "predicted.conllu").write_text(predicted.to_conllu(), "utf-8")
    assert evaluate(gold, predicted=tmp_path / "predicted.conllu").metrics["elas"].f1 > 98
