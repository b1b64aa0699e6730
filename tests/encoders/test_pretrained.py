import json
import shutil

import pytest
import safetensors.torch
import torch

from parser import InputError, train
from tests.support import SAMPLE


def edit_weights(directory, edit):
    path = directory / "model.safetensors"
    safetensors.torch.save_file(edit(safetensors.torch.load(path.read_bytes())), path)


def rename_keys(directory):
    edit_weights(directory, lambda weights: {f"other.{key}": weights[key] for key in weights})


def drop_layer(directory):
    edit_weights(
        directory, lambda weights: {key: weights[key] for key in weights if ".1." not in key}
    )


def change_shape(directory):
    edit_weights(directory, lambda weights: weights | {"embeddings.LayerNorm.bias": torch.ones(3)})


def remove_tokenizer(directory):
    for path in directory.glob("tokenizer*"):
        path.unlink()


def shrink_vocabulary(directory):
    path = directory / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"vocab_size": 300}))


def truncate_safetensors(directory):
    path = directory / "model.safetensors"
    path.write_bytes(path.read_bytes()[:-100])


def truncate_pytorch_file(directory):
    (directory / "model.safetensors").unlink()
    (directory / "pytorch_model.bin").write_bytes(b"")


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (rename_keys, "missing from the checkpoint"),
        (drop_layer, r"such as encoder\.layer\.1\."),
        (change_shape, r"such as embeddings\.LayerNorm\.bias"),
        (remove_tokenizer, "no tokenizer vocabulary"),
        (shrink_vocabulary, "vocab_size is 300"),
        (truncate_safetensors, "cannot load transformer.name"),
        (truncate_pytorch_file, "cannot load transformer.name"),
    ],
)
def test_corrupt_encoder_is_rejected(tiny_encoder, tmp_path, corrupt, message):
    corrupt(directory := shutil.copytree(tiny_encoder, tmp_path / "encoder"))
    config = {
        "name": str(directory),
        "layers": 2,
        "frozen_layers": 0,
        "splitter_layers": 1,
        "window": 48,
    }
    with pytest.raises(InputError, match=message):
        train(SAMPLE, tmp_path / "model", config="transformer", overrides={"transformer": config})
