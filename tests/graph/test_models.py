"""The graph-based configs, through the public interface."""

import pickle

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parser import InputError, Parser, Sentence, evaluate, read_conllu, train
from parser.encoders.subwords import build_subword_windows
from parser.kernels.string_array import StringArray
from parser.pipeline.model import Model
from tests.support import SAMPLE, is_tree, row, with_random_weights

NEURAL = ["biaffine", "transformer"]


@pytest.fixture(params=[*NEURAL, "mst"])
def graph_parser(request, model):
    return model(request.param)


def test_model_fits_sample_and_is_batch_invariant(graph_parser):
    sentences = list(read_conllu(SAMPLE))
    assert evaluate(SAMPLE, graph_parser).las > 95
    batched = [sentence.to_conllu() for sentence in graph_parser.pipe(sentences)]
    assert batched == [graph_parser.parse(sentence).to_conllu() for sentence in sentences]


@pytest.mark.parametrize("name", NEURAL)
def test_model_parses_raw_text(model, name):
    metrics = evaluate(SAMPLE, model(name), start="text").metrics
    assert min(metrics[key].f1 for key in ("words", "sentences", "upos", "las")) > 85
    copy = pickle.loads(pickle.dumps(model(name)))
    assert copy("It was good.").to_conllu() == model(name)("It was good.").to_conllu()
    assert copy(" ") == []


@settings(max_examples=4)
@given(st.integers(0, 99), st.lists(st.sampled_from(["a", "<s>", "\u200b", "é" * 99]), min_size=1))
def test_any_weights_give_one_tree_with_one_root(graph_parser, seed, words):
    sentence = with_random_weights(graph_parser, seed).parse(
        words, xpos=["NN"] * len(words), confidence=True
    )
    assert is_tree([word.head for word in sentence])
    assert [word.deprel == "root" for word in sentence] == [word.head == 0 for word in sentence]
    assert all(0 <= word.confidence <= 1 for word in sentence)


@pytest.mark.parametrize("name", NEURAL)
def test_confidence_is_lower_on_scrambled_words(model, name):
    graph_parser = model(name)

    def compute_mean_confidence(step):
        sentences = (sentence[::step] for sentence in read_conllu(SAMPLE))
        parsed = (
            graph_parser.parse(
                [w.form for w in words], xpos=[w.xpos for w in words], confidence=True
            )
            for words in sentences
        )
        return np.mean([word.confidence for sentence in parsed for word in sentence])

    assert compute_mean_confidence(1) > compute_mean_confidence(-1)


def test_transition_only_options_are_rejected(graph_parser):
    sentence = next(read_conllu(SAMPLE))
    with pytest.raises(InputError, match="transition-based"):
        graph_parser.parse(sentence, beam=4)
    with pytest.raises(InputError, match="transition"):
        graph_parser.trace(sentence)


def test_sentence_over_the_decoder_limit_is_parsed_in_windows(graph_parser):
    unit = next(sentence for sentence in read_conllu(SAMPLE) if sentence[-1].form == ".")
    words = [*unit] * (2000 // len(unit)) + [unit[0]] * 250
    rows = (row(index, word.form, word.upos, xpos=word.xpos) for index, word in enumerate(words, 1))
    long = Sentence.from_conllu("".join(rows))
    before, parsed, after = graph_parser.pipe([unit, long, unit], confidence=True)
    heads = [word.head for word in parsed]
    assert is_tree(heads)
    assert [word.deprel == "root" for word in parsed] == [head == 0 for head in heads]
    assert (
        [word.head for word in before]
        == [word.head for word in after]
        == [word.head for word in unit]
    )
    joined = [word for word in parsed[len(unit) :] if word.head <= len(unit)]
    assert len(joined) == 2000 // len(unit) - 1 + 3
    assert {word.head for word in joined} == {heads.index(0) + 1}
    assert all(0 <= word.confidence <= 1 for word in parsed)


def test_a_sentence_may_be_longer_than_the_encoders_window(model):
    words = [word.form for sentence in read_conllu(SAMPLE) for word in sentence]
    assert is_tree([word.head for word in model("transformer").parse(words)])


@given(st.lists(st.integers(1, 90), min_size=1, max_size=3))
def test_windows_give_each_word_its_subwords_and_context(tiny_encoder, lengths):
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(tiny_encoder / "tokenizer.json"))
    words, offsets = [f"{number}the" for number in range(sum(lengths))], np.cumsum([0, *lengths])
    ids, bounds, word_indices = build_subword_windows(
        tokenizer, StringArray.from_strings(words), offsets, 32
    )
    subwords = [tokenizer.encode(f" {word}", add_special_tokens=False).ids for word in words]
    assert ids[word_indices].tolist() == [
        [subword_ids[0], subword_ids[-1]] for subword_ids in subwords
    ]
    assert np.diff(bounds).max() <= 32
    inner = np.setdiff1d(np.arange(len(words)), [offsets[:-1] + step for step in range(4)])
    assert all((index - bounds[bounds <= index].max()) > 4 for index in word_indices[inner, 0])


def test_a_model_file_cannot_choose_code_to_run(model):
    metadata, weights = model("transformer").model
    replace = msgspec.structs.replace
    unsupported = replace(metadata.encoder_spec, architecture="timm_wrapper")
    with pytest.raises(InputError, match="must be one of"):
        Parser(Model(replace(metadata, encoder_spec=unsupported), weights))
    sizes = metadata.encoder_spec.sizes | {"attn_implementation": "someone/kernel"}
    graph_parser = Parser(
        Model(replace(metadata, encoder_spec=replace(metadata.encoder_spec, sizes=sizes)), weights)
    )
    assert (
        graph_parser("It was good.").to_conllu() == model("transformer")("It was good.").to_conllu()
    )


def test_model_file_omits_encoder_directory(model_path, tiny_encoder):
    assert str(tiny_encoder.parent).encode() not in model_path("transformer").read_bytes()


def test_too_few_encoder_layers_are_reported(tmp_path, tiny_encoder):
    overrides = {"transformer.name": str(tiny_encoder)}
    with pytest.raises(InputError, match="layers up to 2"):
        train(SAMPLE, tmp_path / "model", config="transformer", overrides=overrides)
