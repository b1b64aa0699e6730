import pytest

from parser import InputError
from parser.config.loader import list_builtin_configs, parse_override
from parser.pipeline.config import load_config


def test_paper_config_has_48_input_features():
    features = load_config("paper").parser.slots
    assert (len(features.words), len(features.tags), len(features.labels)) == (18, 18, 12)
    assert len({*features.words}) == len({*features.tags}) == 18
    assert len(set(features.labels)) == 12


def test_file_extends_builtin_config_and_overrides_take_precedence(tmp_path):
    text = "\ufeffextends: beam\r\n\r\ntraining:\r\n  epochs: 30\r\n  learning_rate: 1e-3\r\n"
    (tmp_path / "custom.YAML").write_bytes(text.encode())
    config = load_config(tmp_path / "custom.YAML", {"training.epochs": 40, "text": None})
    assert (config.training.epochs, config.training.learning_rate, config.text) == (40, 1e-3, None)
    assert config.parser == load_config(list_builtin_configs()["beam"]).parser


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "extends: fast\nparser:\n  network:\n    hiden: 3",
            ":4: parser.network.hiden: unknown key",
        ),
        ("colour: red", ":1: colour: unknown key"),
        ("words: {size: 5}\ntraining:\n  epochs: many", ":3: training.epochs: Expected `int`"),
        ("parser:\n  slots:\n    words: [s1, x9]", ":3: parser.slots.words"),
        ("words: {size: 5}\nwords: {size: 6}", ":2: words is set twice"),
        ("words:\n\tsize: 5", ":2: not YAML"),
        ("- words", ":1: a config must be"),
        ("a: &a\n  b: *a", "nested too deeply"),
        ("\nextends: missing", ":2: missing: no such file or config"),
        ("extends: custom.yaml", "must not extend itself"),
        ("parser: {exploration: 1}", ":1: parser: exploration needs arc-hybrid"),
    ],
)
def test_error_reports_line(tmp_path, text, message):
    (tmp_path / "custom.yaml").write_text(text)
    with pytest.raises(InputError, match=rf"custom\.yaml.*{message}"):
        load_config(tmp_path / "custom.yaml")


@pytest.mark.parametrize("scalar", ["2020-13-45", "2020-01-02", "2020-01-02 25:61:00"])
def test_date_like_scalar_is_a_string(tmp_path, scalar):
    (tmp_path / "custom.yaml").write_text(f"credit: {scalar}")
    assert load_config(tmp_path / "custom.yaml").credit == scalar
    assert parse_override(f"credit={scalar}") == ("credit", scalar)


@pytest.mark.parametrize(
    "scalar",
    ["0x_", "9" * 5000, "!!bool x", "!!int ''", "!!float x", '"\\ud800"', '"\\UFFFFFFFF"', "a\x07"],
    ids=range(8),
)
def test_invalid_scalar_is_an_input_error(tmp_path, scalar):
    (tmp_path / "custom.yaml").write_text(f"extends: fast\ncredit: {scalar}")
    with pytest.raises(InputError, match=r"custom\.yaml(:2)?: not YAML"):
        load_config(tmp_path / "custom.yaml")
    with pytest.raises(InputError, match="--set credit: not YAML"):
        parse_override(f"credit={scalar}")
