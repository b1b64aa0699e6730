"""Loads a pretrained encoder for training, and rebuilds it from a model file for parsing."""

import contextlib
import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from parser.corpus.batch import Batch
from parser.corpus.scan import FORM
from parser.encoders.config import EncoderSpec, TransformerConfig
from parser.encoders.transformer import TransformerNetwork
from parser.engine.embeddings import FIRST_ENTRY, Encoding
from parser.engine.weights import InvalidModelError, Weights
from parser.errors import InputError, MissingExtraError, import_extra
from parser.kernels.arrays import BoolArray, Float32Array, IntArray
from parser.kernels.matmul import pad_last_axis
from parser.kernels.string_array import StringArray
from parser.nn.devices import choose_device, enter_inference_mode, load_weights
from parser.nn.tensors import to_array

# A model file can choose only among these, and set only their sizes, so it can run no code.
ARCHITECTURES = ("bert", "camembert", "electra", "roberta", "xlm-roberta")
_ALLOWED_CONFIG_KEYS = [
    "vocab_size",
    "embedding_size",
    "hidden_size",
    "intermediate_size",
    "num_attention_heads",
    "hidden_act",
    "max_position_embeddings",
    "type_vocab_size",
    "layer_norm_eps",
    "pad_token_id",
]
_RESERVED_POSITIONS = 2
_MIN_VOCABULARY_SIZE = 10


@contextlib.contextmanager
def _silence_transformers() -> Iterator[Any]:
    """Import transformers with its logging off, as it warns about each unused upper layer."""
    transformers = import_extra("transformers", "transformer")
    verbosity, had_progress_bar = (
        transformers.logging.get_verbosity(),
        transformers.logging.is_progress_bar_enabled(),
    )
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield transformers
    finally:
        transformers.logging.set_verbosity(verbosity)
        if had_progress_bar:
            transformers.logging.enable_progress_bar()


def _build_encoder_config(transformers: Any, spec: EncoderSpec, layers: int) -> Any:
    if spec.architecture not in ARCHITECTURES:
        raise InputError(
            f"the encoder's model_type is {spec.architecture!r}, "
            f"but must be one of {', '.join(ARCHITECTURES)}"
        )
    sizes = {name: value for name, value in spec.sizes.items() if name in _ALLOWED_CONFIG_KEYS}
    return transformers.AutoConfig.for_model(spec.architecture, num_hidden_layers=layers, **sizes)


def _build_tokenizer(spec: EncoderSpec) -> Any:
    tokenizer = import_extra("tokenizers", "transformer").Tokenizer.from_str(spec.tokenizer)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True  # A user's "<s>" is text.
    return tokenizer


def load_pretrained_encoder(config: TransformerConfig) -> tuple[TransformerNetwork, EncoderSpec]:
    """Load `config.name`. Raise InputError unless its tokenizer and every weight are present."""
    with _silence_transformers() as transformers:
        source = {"pretrained_model_name_or_path": config.name, "trust_remote_code": False}
        try:
            source_config = transformers.AutoConfig.from_pretrained(**source).to_dict()
            tokenizer = transformers.AutoTokenizer.from_pretrained(**source)
            sizes = {
                name: source_config[name]
                for name in _ALLOWED_CONFIG_KEYS
                if source_config.get(name) is not None
            }
            spec = EncoderSpec(
                source_config["model_type"], sizes, tokenizer.backend_tokenizer.to_str()
            )
            encoder_config = _build_encoder_config(transformers, spec, config.layers)
            _check_source_config(source_config, config)
            _check_tokenizer(tokenizer, encoder_config.vocab_size)
            encoder, loading_info = transformers.AutoModel.from_pretrained(
                **source,
                config=encoder_config,
                dtype=torch.float32,
                ignore_mismatched_sizes=True,  # Reported below, with the tensor's name.
                output_loading_info=True,
            )
            _check_loaded_weights(loading_info)
        except MemoryError:
            raise
        except Exception as error:  # Each checkpoint and tokenizer format raises its own types.
            message = str(error).strip().partition("\n")[0] or type(error).__name__
            raise InputError(f"cannot load transformer.name {config.name}: {message}") from None
    network = TransformerNetwork(config, encoder, _build_tokenizer(spec))
    torch.nn.init.orthogonal_(network.projection.weight)
    return network.train(), spec


def _check_source_config(source_config: dict[str, Any], config: TransformerConfig) -> None:
    max_layers = source_config["num_hidden_layers"]
    max_window = source_config["max_position_embeddings"] - _RESERVED_POSITIONS
    if config.layers > max_layers or config.window > max_window:
        raise InputError(
            f"it allows transformer.layers up to {max_layers} and transformer.window up to "
            f"{max_window}, got {config.layers} and {config.window}"
        )
    if (position_type := source_config.get("position_embedding_type", "absolute")) != "absolute":
        raise InputError(f"position_embedding_type must be 'absolute', got {position_type!r}")


def _check_tokenizer(tokenizer: Any, embedding_count: int) -> None:
    # Without its files, the library builds a tokenizer of special tokens alone.
    ids = set(tokenizer.get_vocab().values())
    if len(ids.difference(tokenizer.all_special_ids)) < _MIN_VOCABULARY_SIZE:
        raise InputError("it has no tokenizer vocabulary; expected a file such as tokenizer.json")
    if max(ids) >= embedding_count:
        raise InputError(
            f"its tokenizer has IDs up to {max(ids)}, but its vocab_size is {embedding_count}"
        )


def _check_loaded_weights(loading_info: dict[str, Any]) -> None:
    """The library initializes missing and mismatched tensors at random. The pooler is unused."""
    names = {
        *loading_info["missing_keys"],
        *(entry[0] for entry in loading_info["mismatched_keys"]),
    }
    if names := {name for name in names if not name.startswith("pooler.")}:
        raise InputError(
            f"{len(names)} of the encoder's tensors are missing from the checkpoint or have the "
            f"wrong shape, such as {min(names)}"
        )


def build_empty_network(config: TransformerConfig, spec: EncoderSpec) -> TransformerNetwork:
    """Build a network whose encoder is uninitialized, for loading a model file's weights."""
    return TransformerNetwork(
        config, _build_empty_encoder(spec, config.layers), _build_tokenizer(spec)
    )


def _build_empty_encoder(spec: EncoderSpec, layers: int) -> Any:
    with _silence_transformers() as transformers, torch.random.fork_rng(devices=[]):
        from transformers.initialization import no_init_weights

        with no_init_weights():
            encoder_config = _build_encoder_config(transformers, spec, layers)
            return transformers.AutoModel.from_config(encoder_config, trust_remote_code=False)


class TransformerEncoder:
    """A context encoder that can also predict sentence boundaries."""

    def __init__(
        self,
        config: TransformerConfig,
        spec: EncoderSpec,
        weights: Weights,
        device_name: str,
    ) -> None:
        device = choose_device(device_name)
        self._config, self._spec, self._device = config, spec, device
        try:
            network = build_empty_network(config, spec)
        except InputError, MissingExtraError:
            raise
        except Exception as error:  # The tokenizers library raises nothing narrower.
            raise InvalidModelError(f"its encoder cannot be built: {error}") from None
        load_weights(network, weights, device)
        self._network = network
        self.cached_vectors = pad_last_axis(to_array(network.special))

    @functools.cached_property
    def _lower_layers(self) -> Any:
        """An encoder that shares the first `splitter_layers` layers of the full one."""
        full_encoder, lower = self._network.encoder, _build_empty_encoder(self._spec, 0)
        for name, part in full_encoder.named_children():
            if name != "encoder":
                setattr(lower, name, part)
        lower.encoder.layer = full_encoder.encoder.layer[: self._config.splitter_layers]
        return lower.eval()

    def encode(self, batch: Batch, words: Encoding, cached_words: Float32Array) -> Encoding:
        network = self._network
        with enter_inference_mode(self._device):
            (states,) = network.encode_words(
                network.encoder, batch.get_column(FORM), batch.offsets, [-1]
            )
            vectors = to_array(network.project_states(states)[FIRST_ENTRY:])
        ids = np.arange(FIRST_ENTRY, FIRST_ENTRY + batch.word_count, dtype=np.int32)
        return Encoding(ids, pad_last_axis(vectors))

    def predict_boundaries(self, forms: StringArray, paragraphs: IntArray) -> BoolArray:
        """Return whether a sentence ends after each word."""
        with enter_inference_mode(self._device):
            (states,) = self._network.encode_words(self._lower_layers, forms, paragraphs, [-1])
            return to_array(self._network.score_boundaries(states)) > 0
