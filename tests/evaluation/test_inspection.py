import pytest


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--units", "--count=3"], "--count has no effect"),
        (["--tag=NOUN", "--threshold=0.5"], "--threshold has no effect"),
        (["--units", "--threshold=nan"], "got nan"),
    ],
)
def test_invalid_options_are_rejected(cli, small_model_path, options, message):
    status, out, error = cli("inspect", small_model_path, *options)
    assert (status, out) == (1, "")
    assert message in error


def test_count_limits_the_neighbors(cli, small_model_path):
    short, full = (
        cli("inspect", small_model_path, "--label=obj", "--count", count)[1]
        for count in (2, "9" * 20)
    )
    assert short.count("(") == 2 < full.count("(")
    assert full.startswith(short.rstrip())
