"""The kernels against PyTorch."""

import msgspec
import numpy as np
import pytest
import torch

from parser import Parser, read_conllu
from parser.corpus.batch import Batch, Chunk
from parser.corpus.chunking import read_batch
from parser.corpus.scan import FORM, MISC
from parser.encoders.bilstm import BiLSTMEncoder
from parser.engine.config import BiLSTMConfig, NetworkConfig
from parser.engine.embeddings import Encoding
from parser.engine.precompute import ACTIVATIONS
from parser.engine.windows import WindowArchitecture, WindowClassifier, WindowFeature
from parser.kernels.matmul import pad_last_axis
from parser.nn.bilstm import BiLSTMNetwork
from parser.nn.tensors import export_parameters
from parser.nn.windows import WindowNetwork
from parser.pipeline.config import load_config
from parser.pipeline.model import Model
from parser.pipeline.options import ParseOptions
from parser.pipeline.pipeline import Pipeline
from parser.training.checkpoint import Checkpoints
from parser.training.context import TrainingContext
from parser.training.protocols import Minibatch
from parser.training.sentences import SentenceTask
from parser.training.trainer import Step
from parser.transition.architecture import create_decoder_state
from parser.transition.configuration import TRANSITION_NAMES
from parser.transition.examples import follow_oracle
from parser.transition.gold import build_oracle_trees
from tests.support import SAMPLE, row, with_random_weights


def predict_classes(network, scores, allowed):
    scores = scores.masked_fill(~allowed, -1e9)
    if network.config.output == "two-step":
        parts = scores.split(network.group_sizes, dim=1)
        group = torch.stack([part.logsumexp(1) for part in parts], dim=1).argmax(1)
        scores = scores.masked_fill(network.group_ids != group[:, None], -1e9)
    return scores.argmax(1).numpy()


@pytest.mark.parametrize("config_name", ["paper", "fast", "balanced"])
def test_decoder_transitions_match_pytorch(config_name, tmp_path):
    """On shuffled words, a briefly trained network has small margins."""
    torch.manual_seed(0)
    batch = read_batch(SAMPLE)
    overrides = {"training.epochs": 12, "training.min_batches": 10, "training.averaging": 0}
    config = load_config(
        config_name, overrides | {"words.cached": 20, "training.initial_range": 0.3}
    )
    checkpoints = Checkpoints(tmp_path / "model", "", False)
    context = TrainingContext(config, batch, batch, 0, torch.device("cpu"), checkpoints)
    task = SentenceTask(context)
    context.fit_task(task, config.training)
    task.eval()
    pipeline = Pipeline(Model(task.metadata, task.export_weights()))
    for embedder in task.words, task.tags:  # As the model file rounds them.
        saved = embedder.export_weights()
        embedder.embeddings.data[:] = torch.tensor(
            saved["embeddings"] * saved["scales"][:, None].astype("f4")
        )
    rng = np.random.default_rng(0)
    words, columns = (
        rng.integers(batch.word_count, size=2000),
        batch.get_column(FORM, MISC).to_list(),
    )
    rows = (
        f"{index % 10 + 1}\t{columns[word]}\n" + "\n" * (index % 10 == 9)
        for index, word in enumerate(words)
    )
    (tmp_path / "scrambled").write_text("".join(rows))
    batch = read_batch(tmp_path / "scrambled")
    parser, inputs = (
        pipeline.components.decoder,
        pipeline.run_stages(batch, ParseOptions()).parser_inputs,
    )
    trees = parser.decode_trees(batch, inputs, 1)[0]

    state = create_decoder_state(parser.scorer, inputs, batch.offsets)
    gold = build_oracle_trees(trees.heads, trees.labels, batch.offsets)
    static = follow_oracle(parser.scorer, state, gold, None, rng, static=True)
    assert set(np.bitwise_count(static.zero_cost_masks)) == {1}
    # Exploring without noise lists the configurations that the decoder saw.
    examples = follow_oracle(parser.scorer, state, gold, 0.0, rng)
    with torch.no_grad():
        _, vectors = task.encode_words(
            Minibatch(words, batch.offsets, batch.offsets, Step(0, 0, rng))
        )
        tables = []
        for table, encoded in zip(vectors, inputs, strict=True):
            by_id = torch.zeros(int(encoded.ids.max()) + 1, table.shape[1])
            by_id[:2], by_id[encoded.ids] = table[:2], table[2:]
            tables.append(by_id)
        network, scores = (
            task.parser.network,
            task.parser.network(examples.ids, task.parser.get_tables(tables)),
        )
    transitions = predict_classes(
        network, scores, network.get_class_mask(torch.tensor(examples.legal_masks))
    )
    expected = [
        TRANSITION_NAMES[transition_type] + (f"({parser.relations[label]})" if label else "")
        for transition_type, label in zip(
            parser.architecture.transition_types[transitions],
            parser.architecture.transition_labels[transitions],
            strict=True,
        )
    ]
    nlp = Parser(pipeline.model)
    steps = [
        step for sentence in read_conllu(tmp_path / "scrambled") for step in nlp.trace(sentence)
    ]
    predicted = [step.move for step in steps if len(step.stack) > 2 or has_choice(step, parser)]
    assert len(predicted) == len(expected) > 2000
    assert len(set(predicted)) > 3
    assert np.mean(np.array(predicted) == np.array(expected)) >= 0.995


def has_choice(step, parser):
    """With one word on the stack, only arc-hybrid has a choice."""
    return (
        parser.architecture.label_inventory.system == "arc-hybrid"
        and len(step.stack) == 2
        and step.buffer
    )


@pytest.mark.parametrize("output", ["flat", "two-step"])
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_window_classes_match_pytorch(activation, output):
    torch.manual_seed(0)
    config = NetworkConfig(hidden=70, activation=activation, output=output)
    window = WindowArchitecture(config, [WindowFeature("items", 67, [-2, 0, 1])], [1, 70, 3])
    network = WindowNetwork(window).eval()
    vectors, offsets = 2 * torch.randn(2002, 67), np.array([0, 1, 5, 2000], np.int32)
    vectors[0] = 0
    _, scores = network.compute_window_loss([vectors], offsets, np.zeros(2000, int))
    expected = predict_classes(network, scores.detach(), torch.ones_like(scores, dtype=torch.bool))
    table = pad_last_axis(vectors.numpy())
    classifier = WindowClassifier(window, export_parameters(network), [table[:1000]])
    predicted = classifier.predict_classes([Encoding(np.arange(2, 2002), table[1000:])], offsets)
    # Random weights give many near ties, which int8 rounding can break either way.
    assert np.mean(predicted == expected) >= 0.96


@pytest.mark.parametrize(("units", "layers"), [(96, 2), (33, 2), (60, 1), (3, 3)])
def test_bilstm_matches_pytorch_and_ignores_batching(units, layers):
    torch.manual_seed(0)
    config, lengths = BiLSTMConfig(units=units, layers=layers), [1, 7, 52, 3, 3, 9, 60, 2, 13]
    network, offsets = BiLSTMNetwork(config, 50).eval(), np.cumsum([0, *lengths])
    vectors = 0.5 * torch.randn(2 + sum(lengths), 50)
    expected = network(vectors, offsets).detach().numpy()[2:]
    table = pad_last_axis(vectors.numpy())
    encoder = BiLSTMEncoder(config, 50, network.export_weights())

    def encode(start, lengths):
        text = "\n".join("".join(row(index + 1, "a") for index in range(n)) for n in lengths)
        words = Encoding(np.arange(sum(lengths), dtype=np.int32) + 2 + start, table[30:])
        context = encoder.encode(Batch(Chunk(text.encode())), words, table[:30])
        return context.gather_vectors(np.arange(sum(lengths)), encoder.cached_vectors)

    batched = encode(0, lengths)
    errors = np.abs(batched[:, : 2 * units] - expected)
    assert errors.max() < 0.04
    assert errors.mean() < 0.004
    separate = [encode(start, [length]) for start, length in zip(offsets, lengths, strict=False)]
    assert np.array_equal(np.concatenate(separate), batched)


def test_precomputation_does_not_change_output(model):
    nlp = with_random_weights(model("balanced"), 0, 0.1)
    metadata, replace = nlp.model.metadata, msgspec.structs.replace
    config = replace(metadata.config, words=replace(metadata.config.words, cached=0))
    uncached = Parser(Model(replace(metadata, config=config), nlp.model.weights))
    text = SAMPLE.read_text()
    options = {"input_format": "conllu", "retag": True, "confidence": True}
    assert uncached(text, **options).to_conllu() == nlp(text, **options).to_conllu()
