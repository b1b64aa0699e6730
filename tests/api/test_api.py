import itertools
import pickle
import re
import subprocess
import sys

import conllu
import pytest

from parser import InputError, Location, Parser, read_conllu
from tests.support import SAMPLE, find_validation_errors, row

TEXTS = ["I ate fish. It was good.", "", "  Dogs bark\n\nloudly at night!  ", " \n"]


def test_parsing_changes_only_the_tree_and_drops_the_enhanced_graph(model):
    unchanged = "# note\n" + row("1-2", "Iate", misc="A=b")
    before = unchanged + (
        "1\tI\tme\tPRON\tPRP\tA=B\t0\told\t0:old\tX=1|X=2\n"
        "1.1\tgone\t_\t_\t_\t_\t_\t_\t1:dep\t_\n"
        "2\tate\t_\tVERB\tVBD\t_\t_\t_\t1.1:old\t_\n\n"
    )
    after = unchanged + (
        "1\tI\tme\tPRON\tPRP\tA=B\t2\tnsubj\t_\tX=1|X=2\n2\tate\t_\tVERB\tVBD\t_\t0\troot\t_\t_\n\n"
    )
    assert model("paper")(before, input_format="conllu").to_conllu() == after


@pytest.mark.parametrize("threads", [1, 3])
def test_batching_and_threads_change_nothing(nlp, threads):
    expected = [nlp(text, document_id="", confidence=True).to_conllu() for text in TEXTS] * 2000
    documents = nlp.pipe(TEXTS * 2000, threads=threads, confidence=True)
    for number, (document, single) in enumerate(zip(documents, expected, strict=True), 1):
        assert document.to_conllu() == single.replace("sent_id = ", f"sent_id = {number}-")


@pytest.mark.parametrize("n_best", [None, 2])
def test_slicing_a_large_batch_changes_nothing(nlp, tmp_path, monkeypatch, n_best):
    untagged = "".join(row(i, form) for i, form in enumerate(["Dogs", "bark"], 1))
    (path := tmp_path / "a.conllu").write_text(f"{SAMPLE.read_text()}{untagged}\n" * 2)
    nlp.parse_files(path, tmp_path / "expected", n_best=n_best, confidence=True)
    monkeypatch.setattr("parser.pipeline.pipeline.SLICE_WORDS", 20)
    nlp.parse_files(path, tmp_path / "sliced", n_best=n_best, confidence=True)
    assert (tmp_path / "sliced").read_text() == (tmp_path / "expected").read_text()


def test_pipe_is_lazy_and_takes_mixed_items(nlp):
    items = itertools.cycle(["I ate fish.", ["I", "ate"], next(read_conllu(SAMPLE))])
    document, words, sentence = itertools.islice(nlp.pipe(items), 3)
    assert (document.text, words.text, sentence.root.form) == ("I ate fish.", "I ate", "reads")


def test_pipe_passes_contexts_through(nlp):
    pairs = ((f"Text {number}.", {"number": number}) for number in itertools.count())
    results = list(itertools.islice(nlp.pipe(pairs, as_tuples=True), 3))
    assert [(document.text, context["number"]) for document, context in results] == [
        (f"Text {number}.", number) for number in range(3)
    ]
    with pytest.raises(InputError, match="must be a pair, got str"):
        next(nlp.pipe(["ab"], as_tuples=True))


@pytest.mark.parametrize(
    "call",
    [
        lambda nlp: list(nlp.pipe([{"text": "I ate."}])),
        lambda nlp: list(nlp.pipe([{"I", "ate"}])),
        lambda nlp: list(nlp.pipe([b"I ate."])),
        lambda nlp: list(nlp.pipe([None])),
        lambda nlp: nlp.pipe({"text": "I ate."}),
        lambda nlp: nlp.pipe("I ate."),
        lambda nlp: nlp.split_all("ab c"),
        lambda nlp: nlp.split_all({"text": "ab c"}),
        lambda nlp: nlp.split_all([["ab", "c"]]),
        lambda nlp: nlp.parse({"text": "I ate."}),
        lambda nlp: nlp.parse(["a"], upos={"NOUN": 1}),
        lambda nlp: nlp.parse(next(read_conllu(SAMPLE)), upos=["X"]),
    ],
)
def test_container_of_the_wrong_type_is_rejected(nlp, call):
    with pytest.raises(InputError, match=r"got (a )?\w+"):
        call(nlp)


def test_concatenated_results_are_valid_conllu(nlp, tmp_path):
    texts, word_lists = ["Hi.", "Hi.", "I ate. Yes"], [["I", "ate"], ["cafe\u0301", "is"]]
    for results in (
        nlp.pipe(texts + word_lists * 2),
        [nlp(text, document_id=f"text {number}") for number, text in enumerate(texts)],
        [*map(nlp.parse, word_lists), *map(nlp, texts[1:])],
    ):
        assert find_validation_errors("".join(r.to_conllu() for r in results), tmp_path) == []
    assert find_validation_errors(nlp("Hi.").to_conllu() * 2, tmp_path) == ["non-unique-sent-id"]


@pytest.mark.parametrize("input_format", ["text", "paragraphs", "lines"])
def test_chunked_file_equals_its_text(nlp, tmp_path, input_format):
    text = "\n \n" + "Ça va? I ate\r\nfish.\r\n\r\n\u00a0 It was good.\n\n\n" * 8000 + "\u2003\n"
    (tmp_path / "in.txt").write_bytes(b"\xef\xbb\xbf" + text.encode())
    nlp.parse_files(tmp_path / "in.txt", tmp_path / "out", input_format=input_format, threads=2)
    document = nlp(text, input_format=input_format, document_id="")
    assert (tmp_path / "out").read_bytes() == document.to_conllu().encode()
    assert len({sentence.metadata["sent_id"] for sentence in document}) == len(document)
    assert text[document[-1].start : document[-1].end] == "It was good."


def test_tokenlist_gives_a_new_tokenlist(model):
    gold, unparsed = (conllu.parse(SAMPLE.read_text()) for _ in range(2))
    for token in itertools.chain(*unparsed):
        if token["head"] is not None:
            token["head"] = token["deprel"] = None
    parsed = list(model("swap").pipe(unparsed))
    assert parsed[8] == model("swap").parse(unparsed[8]) == gold[8]
    assert parsed[8].serialize() == gold[8].serialize()
    assert unparsed[8][0]["head"] is None
    assert next(read_conllu(SAMPLE)).to_tokenlist() == gold[0]


def test_tokenlist_round_trip_keeps_the_text(nlp):
    serialized = nlp("I ate fish.")[0].to_tokenlist().serialize()
    assert nlp(serialized, input_format="conllu").text == "I ate fish."


def test_untagged_tokenlist_is_tagged(nlp):
    tokens = conllu.TokenList([{"id": 1, "form": "Dogs"}, {"id": 2, "form": "bark"}])
    token, word = nlp.parse(tokens, confidence=True)[0], nlp.parse(["Dogs", "bark"])[0]
    assert (token["lemma"], token["feats"], token["head"]) == ("dog", word.feats, word.head)
    assert 0 < float(token["misc"]["Confidence"]) <= 1


def test_heads_follow_the_ids_of_a_filtered_tokenlist(nlp):
    tokens = nlp("Well I ate fish")[0].to_tokenlist().filter(id=lambda token_id: token_id > 1)
    arcs = [(token["id"], token["head"]) for token in nlp.parse(tokens)]
    assert arcs == [(2, 3), (3, 0), (4, 3)]


def test_new_confidences_replace_old_ones(nlp):
    once = nlp("I ate fish.", confidence=True).to_conllu()
    twice = nlp(once, input_format="conllu", confidence=True).to_conllu()
    assert (twice.count("Confidence="), twice.count("SpaceAfter=No|Confidence=")) == (4, 1)


def test_new_parse_drops_old_confidences_and_ranks(nlp):
    words = ["She", "saw", "a", "man", "with", "a", "telescope"]
    second = nlp.n_best(words, 2, confidence=True)[1]
    for result in nlp.parse(second).to_conllu(), nlp.parse(second.to_tokenlist()).serialize():
        assert re.findall("Confidence|rank|probability", result) == []
    assert ["newpar" in tree.metadata for tree in nlp.n_best(nlp(second.text)[0], 2)] == [
        True,
        False,
    ]
    best = nlp.n_best(second, 2)[0]
    assert (best.metadata["rank"], best.to_conllu().count("# rank")) == ("1", 1)


def test_users_comments_and_items_are_not_taken_for_results(nlp):
    text = "# rank = 7\n# probability = high\n" + row(1, "Hi", misc="Confidence=high") + "\n"
    first, second = nlp(text * 2, input_format="conllu")
    assert (first[0].start, second[0].start) == (0, 3)
    assert (second.metadata, second.probability) == ({"rank": "7", "probability": "high"}, None)
    assert (second[0].misc, second[0].confidence) == ({"Confidence": "high"}, None)


def test_new_parse_keeps_document_offsets(nlp):
    second = nlp("I ate fish. She saw a man with a telescope.")[1]
    assert [tree[0].start for tree in (nlp.parse(second), *nlp.n_best(second, 2))] == [12] * 3


@pytest.mark.parametrize(
    ("words", "keywords"),
    [
        ("I ate", {}),
        ([], {}),
        (["I", ""], {}),
        (["a\tb"], {}),
        (["a"], {"upos": ["X\n2"]}),
        (["I", "ate"], {"upos": ["PRON"]}),
        (["\ud800"], {}),
        (["a"], {"beam": 0}),
    ],
)
def test_invalid_sentence_is_rejected(nlp, words, keywords):
    with pytest.raises(InputError):
        nlp.parse(words, **keywords)


def test_error_has_a_structured_location(tmp_path):
    (path := tmp_path / "a.conllu").write_text(row(1, "a") + row(3, "b"))
    with pytest.raises(InputError) as raised:
        list(read_conllu(path))
    error = pickle.loads(pickle.dumps(raised.value))
    assert error.location == Location(str(path), 2)
    assert str(error) == f"{path}:2: {error.message}"


def test_parser_can_be_pickled(nlp):
    assert pickle.loads(pickle.dumps(nlp))(TEXTS[0]).to_conllu() == nlp(TEXTS[0]).to_conllu()


def test_unused_device_is_reported(small_model_path, caplog):
    Parser.load(small_model_path, device="cuda")
    assert "device 'cuda' is not used" in caplog.text


def test_parsing_does_not_import_torch():
    code = "import sys, parser.cli; parser.Parser.load()('Hi.'); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_byte_order_mark_is_not_a_word(nlp):
    document = nlp("\ufeffHello there.")
    assert (document[0][0].form, document[0][0].start) == ("Hello", 1)
