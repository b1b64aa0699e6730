import numpy as np
import pytest
import safetensors.numpy

from parser import InputError, Parser
from parser.pipeline.model import Model, save_model


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (lambda data: b"", "not a cubeparse model"),
        (lambda data: data[:100], "truncated"),
        (lambda data: data[:-1], "truncated"),
        (lambda data: b"\x80\x04cos\nsystem\n.", "not a cubeparse model"),
        (lambda data: safetensors.numpy.save({"a": np.zeros(2)}), "not a cubeparse model"),
        (lambda data: data[:-1] + bytes([data[-1] ^ 1]), "checksum"),
        (lambda data: data.replace(b'version\\":2', b'version\\":9'), "upgrade cubeparse"),
    ],
)
def test_corrupt_or_foreign_file_is_rejected(model_path, tmp_path, corrupt, message):
    (tmp_path / "bad.model").write_bytes(corrupt(model_path("paper").read_bytes()))
    with pytest.raises(InputError, match=rf"bad\.model: .*{message}"):
        Parser.load(tmp_path / "bad.model")


def test_no_weight_of_the_wrong_shape_reaches_a_kernel(model, tmp_path):
    metadata, weights = model("balanced").model
    for name, array in weights.items():
        if name == "text.dictionary.keys" or not len(array):  # A list of any length is valid.
            continue
        save_model(Model(metadata, weights | {name: array[:-1]}), tmp_path / "bad.model")
        with pytest.raises(InputError, match="corrupt"):
            Parser.load(tmp_path / "bad.model")("I ate fish.", confidence=True)


def test_saving_again_gives_the_same_bytes(model, model_path, tmp_path):
    model("balanced").save(tmp_path / "copy.model")
    assert (tmp_path / "copy.model").read_bytes() == model_path("balanced").read_bytes()
