import functools
import json

import numpy as np
import pytest
import torch
from torch.nn.functional import normalize

from parser import Diora, InputError, Parser, induce, read_conllu
from parser.diora.config import DioraNetworkConfig
from parser.diora.inside_outside import DioraNetwork, find_best_splits, get_span_index
from parser.diora.tokenization import read_sentences
from tests.support import FIXTURES, SAMPLE

SMALL = {"network.size": 16, "word_size": 12, "training.epochs": 3, "training.min_batches": 4}


def build_recursive_passes(network, words, branching_bias):
    """The paper's equations, for one span at a time. A cell is (vector, memory, score)."""
    layers, length = network.compose, len(words)

    def compose_pair(a, b, left_width):
        score = b[0] @ layers.compatibility.weight @ a[0] + a[2] + b[2]
        score -= branching_bias * np.log(left_width)
        mixed = layers.first(a[0]) + layers.second(b[0])
        if not layers.is_lstm:
            return layers.output(mixed.relu()).relu(), a[1], score
        i, o, f, g, u = mixed.chunk(5)
        memory = i.sigmoid() * u.tanh() + (f + 1).sigmoid() * a[1] + (g + 1).sigmoid() * b[1]
        return o.sigmoid() * memory.tanh(), memory, score

    def pool_pairs(pairs):
        vectors, memories, scores = map(
            torch.stack, zip(*(compose_pair(*p) for p in pairs), strict=True)
        )
        weights = scores.softmax(0)
        return (
            normalize(weights @ vectors, dim=0),
            normalize(weights @ memories, dim=0),
            weights @ scores,
        )

    def create_leaf(vector):
        return normalize(vector, dim=0), torch.zeros_like(vector), 0

    @functools.cache
    def compute_inside(i, j):
        if j == i + 1:
            return create_leaf(network.leaves(words[i]).tanh())
        return pool_pairs(
            [(compute_inside(i, k), compute_inside(k, j), k - i) for k in range(i + 1, j)]
        )

    @functools.cache
    def compute_outside(i, j):
        if j - i == length:
            return create_leaf(network.root)
        lefts = [(compute_inside(k, i), compute_outside(k, j), i - k) for k in range(i)]
        return pool_pairs(
            lefts
            + [
                (compute_inside(j, k), compute_outside(i, k), j - i)
                for k in range(j + 1, length + 1)
            ]
        )

    return compute_inside, compute_outside


@pytest.mark.parametrize("composition", ["mlp", "treelstm"])
@pytest.mark.parametrize(("length", "branching_bias"), [(1, 0), (2, 0), (6, 0), (6, 0.5)])
@torch.no_grad()
def test_the_batched_passes_equal_the_recursive_ones(composition, length, branching_bias):
    torch.manual_seed(length)
    network = DioraNetwork(DioraNetworkConfig(size=8, composition=composition), 5).double()
    words = torch.randn(length, 3, 5).double()
    inside, _ = network.run_inside_pass(words, branching_bias)
    for sentence in range(3):
        charts = inside, network.run_outside_pass(inside, length, branching_bias)
        for chart, reference in zip(
            charts, build_recursive_passes(network, words[:, sentence], branching_bias), strict=True
        ):
            for start in range(length):
                for end in range(start + 1, length + 1):
                    index, (vector, _, score) = (
                        get_span_index(length, start, end),
                        reference(start, end),
                    )
                    assert torch.allclose(chart.vectors[index, sentence], vector, atol=1e-6)
                    assert chart.scores[index, sentence].item() == pytest.approx(
                        float(score), abs=1e-5
                    )


@pytest.mark.parametrize("seed", range(5))
def test_cky_finds_the_best_of_all_trees(seed):
    torch.manual_seed(seed)
    splits = [torch.randn(7 - width, width - 1, 1) for width in range(2, 7)]
    widths = find_best_splits(splits, 1)[:, 0].tolist()

    def list_tree_scores(i, j, choices):
        if j == i + 1:
            return [0]
        scores = splits[j - i - 2][i, :, 0]
        return [
            (scores[k - i - 1] - scores.max()).item() + left + right
            for k in choices(i, j)
            for left in list_tree_scores(i, k, choices)
            for right in list_tree_scores(k, j, choices)
        ]

    (best_score,) = list_tree_scores(0, 6, lambda i, j: [i + widths[get_span_index(6, i, j)]])
    assert best_score == pytest.approx(max(list_tree_scores(0, 6, lambda i, j: range(i + 1, j))))


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    path = tmp_path_factory.mktemp("diora") / "a.txt"
    path.write_text("\n\n".join(sentence.text for sentence in list(read_conllu(SAMPLE)) * 5))
    return path


@pytest.fixture(scope="module")
def diora(text):
    induce(text, text.with_name("model"), overrides=SMALL)
    return text.with_name("model")


@pytest.mark.parametrize("change", [{"loss": "margin"}, {"network.composition": "treelstm"}])
def test_training_lowers_the_loss(text, tmp_path, caplog, change):
    with caplog.at_level("DEBUG", "cubeparse"):
        induce(text, tmp_path / "model", overrides=SMALL | change)
    losses = [float(line.split("dev loss ")[1].split()[0]) for line in caplog.messages[1:-1]]
    assert losses[-1] < losses[0]


def test_trees_phrases_and_vectors(diora):
    model, words = Diora.load(diora), ["The", "old", "zebra", "reads", "a", "letter", "."]
    tree = model.parse(words)
    assert tree.leaves() == words
    assert {len(node) for node in tree.subtrees() if node.label() == "X"} == {2}
    assert list(model.pipe(["Hi", words, words[::-1]]))[1] == tree
    assert len(phrases := model.phrases(words)) == len(words) - 2
    assert model.similar(phrases[0], [words[::-1], words], 3)[0] == (pytest.approx(1), phrases[0])
    assert np.linalg.norm(model.vector(words, 1, 3).reshape(2, 16), axis=1) == pytest.approx(1)
    with pytest.raises(InputError, match="201 words, but DIORA requires 1 to 200"):
        model.parse(["a"] * 201)
    with pytest.raises(InputError, match="a diora model, expected a parser model"):
        Parser.load(diora)


def test_commands(cli, diora, text, tmp_path):
    (gold := tmp_path / "gold.ptb").write_text(cli("induce", "parse", diora, text)[1])
    scores = json.loads(cli("induce", "evaluate", diora, gold, "--json")[1])
    assert (scores["f1"], scores["recall"], scores["precision_at"]["10"]) == (100, {"X": 100}, 100)
    gold.write_text("(S (NP (D a) (N b)) (VP (V c) (NP (D d) (N e))) (. .))")
    baselines = json.loads(cli("induce", "evaluate", diora, gold, "--json")[1])["baselines"]
    assert [baselines[f"{side}-branching"] for side in ("right", "left")] == pytest.approx(
        [200 / 3, 100 / 3]
    )
    assert len(cli("induce", "similar", diora, "a letter", text, "--best", 3)[1].splitlines()) == 3


def test_overlong_sentence_does_not_stop_the_file(cli, diora, tmp_path):
    (path := tmp_path / "long.txt").write_text("Fine\n" + "a " * 300 + "\nGood")
    status, out, message = cli("induce", "parse", diora, path, "--input-format", "tokens")
    assert (status, out) == (1, "(W Fine)\n\n\n(W Good)\n\n")
    assert f"{path}:2: " in message


def test_branching_bias_follows_word_order(tmp_path):
    def train_biases(step, **overrides):
        sentences = [["The", f"n{index}", "saw", "the", f"m{index}", "."] for index in range(40)]
        (tmp_path / "a.txt").write_text("\n".join(" ".join(words[::step]) for words in sentences))
        overrides |= SMALL | {"training.epochs": 1}
        model = induce(
            tmp_path / "a.txt", tmp_path / "model", input_format="tokens", overrides=overrides
        )
        return model.metadata.config.early_lean, model.metadata.config.lean

    assert train_biases(1) == (0.7, 0.3)
    assert train_biases(-1) == (-0.7, -0.3)
    assert train_biases(-1, lean=0.1) == (-0.7, 0.1)


def test_default_tokenizer_is_language_independent(cli, diora, tmp_path):
    (path := tmp_path / "a.txt").write_bytes(
        "\ufeffAuto's kosten\r\nca. drie. «Ja!» Nee\r\n\r\n猫が来た。वह घर है। ठीक".encode()
    )
    assert [" ".join(words) for _, words in read_sentences([path], "text", "unicode")] == [
        *["Auto's kosten ca . drie .", "« Ja ! »", "Nee", "猫 が 来 た 。", "वह घर है ।", "ठीक"]
    ]
    assert len(list(read_sentences([path], "lines", "unicode"))) == 3
    assert "(W Auto's)" in cli("induce", "parse", diora, path)[1]


def test_parsing_uses_the_training_tokenizer(cli, text, small_model_path, tmp_path):
    (path := tmp_path / "a.txt").write_text("I don't know.")
    assert "(W n't)" in cli("induce", "parse", FIXTURES / "format1" / "diora.model", path)[1]
    induce(text, tmp_path / "model", tokenizer=small_model_path, overrides=SMALL)
    arguments = "induce", "parse", tmp_path / "model", path
    assert "pass it as --tokenizer" in cli(*arguments)[2]
    assert "(W n't)" in cli(*arguments, "--tokenizer", small_model_path)[1]


def test_options_without_effect_are_rejected(cli, diora, text):
    with pytest.raises(SystemExit):
        cli("induce", "parse", diora, text, "--phrases", "--format=svg")
    arguments = "induce", "similar", diora, "a letter", text
    assert "no effect" in cli(*arguments, "--input-format=tokens", "--tokenizer=en")[2]
    assert cli(*arguments, "--best", "9" * 20)[0] == 0
