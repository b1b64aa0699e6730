"""The model file: safetensors, with one JSON document in its metadata. Nothing in it is code."""

import zlib
from typing import Annotated, Any, NamedTuple

import msgspec
import safetensors
import safetensors.numpy
from msgspec import Meta

from parser.encoders.config import EncoderSpec
from parser.engine.config import TagColumn
from parser.errors import InputError
from parser.graph.stage import Relations
from parser.io.files import (
    STANDARD_STREAM,
    FilePath,
    check_output_is_not_input,
    check_writable,
    write_atomically,
)
from parser.kernels.arrays import WeightArray
from parser.pipeline.config import Config
from parser.pipeline.migrations import FORMAT_VERSION, migrate_model
from parser.segmentation.tokenizer_rules import TokenizerRules
from parser.tagging.lemma_tables import LemmatizerRules
from parser.transition.labels import LabelInventory

_KEY = "cubeparse"
_PARSER = "parser"


class ModelMetadata(msgspec.Struct, frozen=True, kw_only=True):
    """Everything in a model file except its weights."""

    config: Config
    tag_columns: Annotated[tuple[TagColumn, ...], Meta(min_length=1)]
    words: list[str]
    tags: list[str]
    label_inventory: LabelInventory | None = None  # Transition-based parsers only.
    relations: Relations | None = None  # Graph-based parsers only.
    encoder_spec: EncoderSpec | None = None
    lemmatizer_rules: LemmatizerRules | None = None
    tokenizer_rules: TokenizerRules | None = None
    training_statistics: dict[str, int] = {}
    scores: dict[str, float] = {}


class Model(NamedTuple):
    metadata: ModelMetadata
    weights: dict[str, WeightArray]


class _Envelope(msgspec.Struct, omit_defaults=True):
    format_version: int
    checksum: int = 0
    model: msgspec.Raw = msgspec.Raw(b"null")
    kind: str = _PARSER


def _compute_checksum(document: bytes, weights: dict[str, WeightArray]) -> int:
    checksum = zlib.crc32(document)
    for name in sorted(weights):
        checksum = zlib.crc32(weights[name].ravel().data, checksum)
    return checksum


def compute_fingerprint(model: Model) -> bytes:
    return b"%08x" % _compute_checksum(msgspec.json.encode(model.metadata), model.weights)


def check_model_output(output: FilePath, inputs: list[FilePath | None]) -> None:
    if output == STANDARD_STREAM:
        raise InputError("a model must be written to a file, not to standard output")
    check_writable(output)
    check_output_is_not_input(output, inputs)


def save_model(model: Model, path: FilePath) -> None:
    write_model_file(path, _PARSER, *model)


def load_model(path: FilePath) -> Model:
    return Model(*read_model_file(path, _PARSER, ModelMetadata))


def write_model_file(
    path: FilePath, kind: str, metadata: object, weights: dict[str, WeightArray]
) -> None:
    document = msgspec.json.encode(metadata)
    checksum = _compute_checksum(document, weights)
    envelope = msgspec.json.encode(_Envelope(FORMAT_VERSION, checksum, msgspec.Raw(document), kind))
    with write_atomically(path) as stream:
        stream.write(safetensors.numpy.save(weights, {_KEY: envelope.decode()}))


def read_model_file[Metadata](
    path: FilePath, kind: str, metadata_type: type[Metadata]
) -> tuple[Metadata, dict[str, WeightArray]]:
    """Read a model of `kind`, migrated to the current format version."""
    try:
        envelope, weights = _read_envelope(path)
        if envelope.kind != kind:
            raise InputError(f"this is a {envelope.kind} model, expected a {kind} model", path)
        if _compute_checksum(bytes(envelope.model), weights) != envelope.checksum:
            raise InputError("the model is corrupt: checksum mismatch", path)
        if envelope.format_version == FORMAT_VERSION:
            return msgspec.json.decode(envelope.model, type=metadata_type), weights
        metadata = msgspec.json.decode(envelope.model, type=dict[str, Any])
        migrate_model(envelope.format_version, kind, metadata, weights)
        return msgspec.convert(metadata, metadata_type), weights
    # A migration reads metadata that is not validated yet.
    except (msgspec.DecodeError, RecursionError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"the model is corrupt: {error}", path) from None


def _read_envelope(path: FilePath) -> tuple[_Envelope, dict[str, WeightArray]]:
    open(path, "rb").close()  # Raises the OSError that names a missing or unreadable file.
    try:
        with safetensors.safe_open(path, "numpy") as file:
            document = (file.metadata() or {}).get(_KEY)
            if document is None:
                raise InputError("not a cubeparse model", path)
            envelope = msgspec.json.decode(document, type=_Envelope)
            if not 1 <= envelope.format_version <= FORMAT_VERSION:
                raise InputError(
                    f"the model has format version {envelope.format_version}, and this "
                    f"cubeparse reads versions 1 to {FORMAT_VERSION}; upgrade cubeparse",
                    path,
                )
            return envelope, {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except safetensors.SafetensorError, TypeError:
        raise InputError("not a cubeparse model, or a truncated one", path) from None
