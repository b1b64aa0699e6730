"""Lemmatizers trained on a synthetic treebank, and given its tags."""

import itertools

import msgspec
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from parser import InputError
from parser.corpus.chunking import read_batch
from parser.engine.weights import select_prefix
from parser.kernels.string_array import StringArray
from parser.pipeline.config import load_config
from parser.pipeline.model import Model
from parser.tagging.lemmatizer import Lemmatizer
from parser.tagging.tagger import TagSet
from parser.training.checkpoint import Checkpoints
from parser.training.context import TrainingContext
from parser.training.lemmatizer import train_lemmatizer
from parser.training.lemmatizer_evidence import count_words, read_lexicon
from parser.training.lemmatizer_extension import extend_lemmatizer

TAGS = {
    "base": "VERB\tVB\t_",
    "past": "VERB\tVBD\t_",
    "typo": "VERB\tVBD\tTypo=Yes",
    "participle": "VERB\tVBN\t_",
    "gerund": "VERB\tVBG\t_",
    "auxiliary": "AUX\tVBZ\t_",
    "plural": "NOUN\tNNS\t_",
    "name": "PROPN\tNNP\t_",
    "number": "NUM\tCD\t_",
    "other": "X\tGW\t_",
}
TAG_SET = TagSet(list(TAGS.values()), ("upos", "xpos", "feats"))
STEMS = ["".join(letters) for letters in itertools.product("bdfgklmnp", "aiou", "klmp")]
# Whether a lemma ends in "e" is independent of its spelling, so only evidence can tell.
LEMMAS = [
    stem + "e" * ending
    for stem, ending in zip(
        STEMS, np.random.default_rng(0).integers(2, size=len(STEMS)), strict=True
    )
]
UNSEEN_LEMMAS = {"zaked": "zake", "zuked": "zuk", "zimed": "zim", "zomed": "zome"}
IRREGULAR_LEMMAS = {f"{letter}ought": f"{letter}y{letter}" for letter in "bdfgklmnpz"}


def generate_sentences():
    """Yield lists of (form, lemma, tag name)."""
    for stem, lemma in zip(STEMS, LEMMAS, strict=True):
        name = f"Mc{stem.title()}" + "ed" * (stem[0] == "b")
        yield [
            (name, name, "name"),
            (stem + "ed", lemma, "past"),
            (stem + "ies", stem + "y", "plural"),
        ]
    for stem, lemma in list(zip(STEMS, LEMMAS, strict=True))[::5]:
        yield [(f"{stem}ed".upper(), lemma, "past"), (f"{stem}ies".upper(), stem + "y", "plural")]
    for stem in STEMS[:40]:
        yield [(stem + "ound", stem + "ound", "base"), (stem + "ound", stem + "ind", "past")]
    for form, lemma in list(IRREGULAR_LEMMAS.items())[:-1]:
        yield [(form, lemma, "past")]
    for number in range(1, 9):
        yield [(f"{number},500", f"{number}500", "number")]
        yield [("'s", "be", "auxiliary"), ("going", "go", "gerund")]
        yield [("'s", "have", "auxiliary"), ("been", "be", "participle")]
        yield [("went", "go", "past"), ("found", "find", "past")]
        yield [(f"Ann{number}", f"Ann{number}Lee@example", "name"), ("Lee@example", "_", "other")]
        yield [(f"wakd{number}", f"wakd{number}qq", "typo")]
    yield [("secret", "confidential", "base"), ("bob@example.org", "bob@example.org", "other")]


def format_sentence(words):
    rows = []
    for index, (form, lemma, tag) in enumerate(words, 1):
        relation = "root" if index == 1 else "goeswith" if lemma == "_" else "dep"
        rows.append(f"{index}\t{form}\t{lemma}\t{TAGS[tag]}\t{int(index > 1)}\t{relation}\t_\t_\n")
    return "".join(rows) + "\n"


def create_context(directory, sentences, **evidence):
    (directory / "train.conllu").write_text("".join(map(format_sentence, sentences)), "utf-8")
    batch = read_batch(directory / "train.conllu")
    return TrainingContext(
        config=load_config("fast"),
        train=batch,
        dev=batch,
        seed=1,
        device=torch.device("cpu"),
        checkpoints=Checkpoints(directory / "model", "", False),
        **evidence,
    )


def train_model(nlp, directory, sentences, **evidence):
    context = create_context(directory, sentences, **evidence)
    metadata = msgspec.structs.replace(nlp.model.metadata, tags=TAG_SET.strings)
    return train_lemmatizer(context, Model(metadata, nlp.model.weights))


def lemmatize(model, *words, overrides=None):
    """Return the lemmas of a sentence of (form, tag or tag name)."""
    metadata, weights = model.metadata, select_prefix(model.weights, "lemmatizer")
    tag_set = TagSet(metadata.tags, metadata.tag_columns)
    lemmatizer = Lemmatizer(
        metadata.config.lemmatizer, metadata.lemmatizer_rules, weights, tag_set, overrides
    )
    forms = StringArray.from_strings(form for form, _ in words)
    tags = np.array([tag_set.strings.index(TAGS.get(tag, tag)) for _, tag in words], np.int32)
    return lemmatizer.predict_lemmas(forms, tags, np.array([0, len(words)], np.int32)).to_list()


@pytest.fixture(scope="module")
def trained(nlp, tmp_path_factory):
    directory = tmp_path_factory.mktemp("lemmatizer")
    pairs = [(lemma, lemma) for lemma in [*LEMMAS, *UNSEEN_LEMMAS.values(), "found"]]
    pairs += [*IRREGULAR_LEMMAS.items(), ("found", "find")]
    pairs += [(stem + "ound", stem + ending) for stem in STEMS[:40] for ending in ("ound", "ind")]
    lexicon_path = directory / "lexicon.tsv"
    lexicon_path.write_text("".join(f"{form}\t{lemma}\tVERB\n" for form, lemma in pairs))
    return train_model(nlp, directory, generate_sentences(), lexicon_path=lexicon_path)


def test_lexicon_lemmas_rank_the_candidates(trained):
    words = [(form, "past") for form in UNSEEN_LEMMAS]
    assert lemmatize(trained, *words) == list(UNSEEN_LEMMAS.values())


def test_plain_text_ranks_the_candidates(nlp, tmp_path):
    (tmp_path / "text.txt").write_text(", ".join([*LEMMAS, *UNSEEN_LEMMAS.values()] * 5))
    model = train_model(nlp, tmp_path, generate_sentences(), text_paths=[tmp_path / "text.txt"])
    words = [(form, "past") for form in UNSEEN_LEMMAS]
    assert lemmatize(model, *words) == list(UNSEEN_LEMMAS.values())


@pytest.mark.parametrize(
    ("form", "tag", "expected"),
    [
        ("zought", "past", "zyz"),
        ("ZOUGHT", "past", "zyz"),
        ("WENT", "past", "go"),
        ("ZARNIES", "plural", "zarny"),
        ("éclies", "plural", "écly"),
        ("McZed", "name", "McZed"),
        ("12,345,678", "number", "12345678"),
        ("found", "past", "find"),
        ("found", "base", "found"),
        ("Ann1", "name", "Ann1"),
    ],
)
def test_predicted_lemma(trained, form, tag, expected):
    assert lemmatize(trained, (form, tag)) == [expected]


@pytest.mark.parametrize("form", ["'s", "\u2019s", "'S"])
def test_context_decides_an_ambiguous_form(trained, form):
    assert lemmatize(trained, (form, "auxiliary"), ("zaking", "gerund"))[0] == "be"
    assert lemmatize(trained, (form, "auxiliary"), ("zaken", "participle"))[0] == "have"


def test_scripts_come_from_standard_forms_of_several_lemmas(trained):
    added = {
        script.new_prefix + script.new_suffix
        for script in trained.metadata.lemmatizer_rules.scripts
    }
    assert added == {"", "y", "ind"}


def test_only_frequent_irregular_lemmas_and_the_lexicon_are_stored_as_text(trained):
    literals = set(trained.metadata.lemmatizer_rules.lookup_lemmas.split("\n"))
    assert literals == {"be", "have", "go", "find", *IRREGULAR_LEMMAS.values()}


def test_retraining_keeps_the_other_weights(nlp, trained):
    names = [name for name in nlp.model.weights if not name.startswith("lemmatizer.")]
    assert all(trained.weights[name] is nlp.model.weights[name] for name in names)


def test_extension_keeps_old_lemmas_and_adds_tags_and_corrections(trained, tmp_path):
    new_tags = ["ADJ\tJJ\t_", "VERB\tVBD\tMood=Ind"]
    metadata = msgspec.structs.replace(trained.metadata, tags=[*TAG_SET.strings, *new_tags])
    context = create_context(tmp_path, [[("zuked", "zuke", "past"), ("was", "am", "past")]] * 2)
    extended = extend_lemmatizer(context, Model(metadata, trained.weights), TAG_SET.strings)
    words = [word for sentence in generate_sentences() for word in sentence]
    words = [(form, tag) for form, _, tag in words] + [("zaked", "past"), ("zought", "past")]
    assert lemmatize(extended, *words) == lemmatize(trained, *words)
    words = [("went", new_tags[1]), ("zuked", "past"), ("was", "past"), ("odd", new_tags[0])]
    overrides = {("odd", "ADJ"): "even"}
    assert lemmatize(extended, *words, overrides=overrides) == ["go", "zuke", "am", "even"]


def test_overrides_take_precedence(trained):
    overrides = {
        ("went", None): "wend",
        ("went", "NOUN"): "path",
        ("WENT", None): "WEND",
        ("\u2019s", None): "is",
        ("zought", "NOUN"): "unused",
        ("zaked", "VERB"): "a much longer lemma than any in the model",
    }
    words = [("went", "past"), ("went", "plural"), ("Went", "past"), ("WENT", "past")]
    words += [("'s", "auxiliary"), ("zought", "past"), ("zaked", "past")]
    expected = ["wend", "path", "wend", "WEND", "is", "zyz", overrides["zaked", "VERB"]]
    assert lemmatize(trained, *words, overrides=overrides) == expected


@given(
    words=st.lists(
        st.tuples(
            st.from_regex(r"[İȺßΣ𐐀aZ,\u0301]{1,9}(ies|IES|ed)?", fullmatch=True),
            st.sampled_from(list(TAGS)),
        ),
        min_size=1,
    )
)
def test_lemmas_are_valid_text_and_independent_of_the_batch(trained, words):
    lemmas = lemmatize(trained, *words)
    assert all(lemmas)
    assert lemmas[-1:] == lemmatize(trained, words[-1])


def test_treebank_without_a_usable_script(nlp, tmp_path):
    model = train_model(nlp, tmp_path, [[("went", "go", "past")]] * 2)
    assert lemmatize(model, ("went", "past"), ("zaked", "past")) == ["go", "zaked"]


def test_treebank_without_lemmas_gives_no_lemmatizer(nlp, tmp_path):
    model = train_model(nlp, tmp_path, [[("went", "_", "past")]])
    assert model.metadata.lemmatizer_rules is None
    assert not select_prefix(model.weights, "lemmatizer")


@pytest.mark.parametrize("value", [-100, 1 << 30])
def test_entry_out_of_range_is_rejected(trained, value):
    values = np.full_like(trained.weights["lemmatizer.lookup_values"], value)
    corrupt = Model(trained.metadata, trained.weights | {"lemmatizer.lookup_values": values})
    with pytest.raises(InputError, match="lookup_values"):
        lemmatize(corrupt, ("went", "past"))


def test_format_1_scripts_from_split_words_are_dropped(nlp):
    assert nlp("They sang.")[0][1].lemma.isalpha()
    assert not any("@" in "".join(script) for script in nlp.model.metadata.lemmatizer_rules.scripts)


def test_lexicon_as_an_editor_saves_it(tmp_path):
    text = "\ufeffform\tlemma\tUPOS\r\n# Verbs\r\n\r\nsang \tsing\tverb\t\r\ne\u0301s\té\tNOUN"
    (tmp_path / "lexicon.tsv").write_bytes(text.encode())
    assert read_lexicon(tmp_path / "lexicon.tsv") == [("sang", "sing", "VERB"), ("és", "é", "NOUN")]


def test_lexicon_as_a_spreadsheet_saves_it(tmp_path):
    (tmp_path / "lexicon.tsv").write_text('Lemma\tForm\tNote\tUPOS\n"sing"\t"sang"\t\t"VERB"\t1\n')
    assert read_lexicon(tmp_path / "lexicon.tsv") == [("sang", "sing", "VERB")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\ta\tDET\nsang sing VERB\n", r"lexicon\.tsv:2: expected form, lemma and UPOS"),
        ("sang\tsing\tVBD\n", r"lexicon\.tsv:1: UPOS must be one of .* got 'VBD'"),
        ("\n", "no entries"),
    ],
)
def test_invalid_lexicon_is_rejected(tmp_path, text, message):
    (tmp_path / "lexicon.tsv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_lexicon(tmp_path / "lexicon.tsv")


def test_word_counts_keep_marks_and_skip_digits(tmp_path):
    (tmp_path / "text.txt").write_text("“Cats”—cats, cats2 किताब\n", "utf-8")
    assert count_words([tmp_path / "text.txt"]) == {"Cats": 1, "cats": 1, "किताब": 1}
