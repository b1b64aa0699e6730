import pytest

from tests.support import SAMPLE

TEXT = "Time flies like an arrow and fruit flies like a banana that the man saw her duck under"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["I ate fish", "--system", "arc-eager"], "--system arc-eager differs from the model's"),
        (["--conllu", SAMPLE, "--system", "swap"], "--system swap differs from the model's"),
        (["--conllu", SAMPLE, "--input-format", "lines"], "--input-format lines applies only"),
        (["--oracle", SAMPLE, "--input-format", "text"], "--input-format text applies only"),
        (["--oracle", SAMPLE], "the oracle needs no model"),
    ],
)
def test_trace_rejects_option_without_effect(cli, small_model_path, arguments, message):
    status, output, errors = cli("trace", *arguments, "--model", small_model_path)
    assert (status, output) == (1, "")
    assert message in errors


def test_trace_of_text_uses_predicted_tags(cli, small_model_path, nlp):
    options = "--model", small_model_path, "--system", "arc-hybrid", "--input-format", "tokens"
    lines = cli("trace", TEXT, *options)[1].splitlines()
    column = lines[0].index("probability")
    expected = [f"{step.probability:.3f}" for step in nlp.trace(TEXT.split())]
    assert [line[column:].split()[0] for line in lines[1:]] == expected
