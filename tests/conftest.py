import functools

import pytest
from hypothesis import HealthCheck, settings

from parser import Parser, read_conllu, train
from parser.cli import main
from tests.support import FIXTURES, SAMPLE

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

SMALL = {"training.min_batches": 8, "training.epochs": 25, "words.hide_rare": 0.5}
NO_TEXT = {"text": None, "lemmatizer": None, "tagger": None}
VARIANTS = {
    "paper": ("paper", {"training.learning_rate": 0.05, "training.epochs": 40}),
    "fast": ("fast", {"text.training.min_batches": 8, "text.training.epochs": 15}),
    "balanced": ("balanced", {"text.training.min_batches": 8, "text.training.epochs": 15}),
    "beam": ("beam", NO_TEXT),
    "swap": ("fast", NO_TEXT | {"parser.crossing": "swap"}),
    "eager": ("fast", NO_TEXT | {"parser.system": "arc-eager", "parser.exploration": None}),
    "malt": ("malt", {"parser.linear.weights": 1 << 16, "training.epochs": 5}),
}
GRAPH_VARIANTS = {
    "mst": (
        "mst",
        {"graph.weights": 1 << 16, "graph.decoder": "chu-liu-edmonds", "training.epochs": 5},
    ),
    "biaffine": (
        "biaffine",
        VARIANTS["fast"][1]
        | {"graph.lstm": {"units": 48, "layers": 1, "dropout": 0}, "context.units": 32},
    ),
    "transformer": (
        "transformer",
        VARIANTS["fast"][1]
        | {
            "transformer": {"layers": 2, "frozen_layers": 0, "splitter_layers": 1, "size": 64},
            "transformer.window": 48,
            "transformer.learning_rate": 0.002,
            "graph": {"arc_size": 64, "label_size": 16},
            "training.learning_rate": 0.004,
        },
    ),
}


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The directory of an untrained RoBERTa, so that no test needs the network."""
    from tokenizers import ByteLevelBPETokenizer, processors
    from transformers import PreTrainedTokenizerFast, RobertaConfig, RobertaModel, set_seed

    directory, tokenizer = tmp_path_factory.mktemp("encoder"), ByteLevelBPETokenizer()
    texts = [sentence.text for sentence in read_conllu(SAMPLE)]
    tokenizer.train_from_iterator(texts, 600, 1, False, special_tokens=["<s>", "<pad>", "</s>"])
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    tokenizer.save(str(directory / "tokenizer.json"))
    PreTrainedTokenizerFast(tokenizer_file=str(directory / "tokenizer.json")).save_pretrained(
        directory
    )
    sizes = {"hidden_size": 48, "intermediate_size": 64, "num_attention_heads": 2}
    set_seed(0)
    RobertaModel(
        RobertaConfig(vocab_size=600, num_hidden_layers=2, max_position_embeddings=50, **sizes)
    ).save_pretrained(directory)
    return directory


@pytest.fixture(scope="session")
def model_path(tmp_path_factory, request):
    """The file of a variant that has overfitted the sample."""

    @functools.cache
    def train_variant(variant):
        config, overrides = (VARIANTS | GRAPH_VARIANTS)[variant]
        if config == "transformer":
            overrides = overrides | {
                "transformer.name": str(request.getfixturevalue("tiny_encoder"))
            }
        path = tmp_path_factory.mktemp("models") / f"{variant}.model"
        train(SAMPLE, path, dev=SAMPLE, config=config, overrides=SMALL | overrides)
        return path

    return train_variant


@pytest.fixture(scope="session")
def model(model_path):
    return functools.cache(lambda variant: Parser.load(model_path(variant)))


@pytest.fixture(scope="session")
def small_model_path():
    return FIXTURES / "english-small.model"


@pytest.fixture(scope="session")
def nlp(small_model_path):
    """A frozen English model, for tests that do not depend on the built-in model's accuracy."""
    return Parser.load(small_model_path)


@pytest.fixture(scope="session")
def english():
    return Parser.load()


@pytest.fixture(params=VARIANTS)
def variant(request):
    return request.param


@pytest.fixture
def cli(capsys):
    """Run a command, for its exit status, output and messages."""

    def run(*arguments):
        status = main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        lines = (line for line in err.splitlines(True) if "compiling" not in line)
        return status, out, "".join(lines)

    return run
