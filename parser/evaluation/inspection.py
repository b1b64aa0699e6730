"""Inspects a model's embeddings and hidden units, as in section 5 of Chen and Manning (2014)."""

from pathlib import Path
from typing import Any, Literal

import numpy as np

from parser.api.parser import Parser
from parser.engine.embeddings import UNKNOWN, get_embedding_ids
from parser.errors import InputError, import_extra
from parser.io.files import FilePath, write_atomically
from parser.kernels.arrays import FloatArray
from parser.kernels.string_array import StringArray
from parser.transition.architecture import ParserArchitecture
from parser.transition.stage import TransitionParser

EmbeddingType = Literal["word", "tag", "label"]
DEFAULT_WEIGHT_THRESHOLD = 0.2
_MAX_PLOTTED = 60


def _get_architecture(nlp: Parser) -> ParserArchitecture:
    parser = nlp.pipeline.components.decoder
    if not isinstance(parser, TransitionParser) or nlp.pipeline.config.is_linear:
        raise InputError(
            "inspect requires a neural transition-based model, got a linear or graph-based one"
        )
    return parser.architecture


def get_embeddings(nlp: Parser, embedding_type: EmbeddingType) -> tuple[list[str], FloatArray]:
    """Return the names, the most frequent first where known, and their vectors."""
    label_inventory = _get_architecture(nlp).label_inventory
    metadata, encoder = nlp.model.metadata, nlp.pipeline.components.encoder
    if embedding_type == "word":
        return metadata.words, encoder.words.embed_strings(StringArray.from_strings(metadata.words))
    if embedding_type == "label":
        labels = enumerate(label_inventory.labels, 1)
        rows = {
            label.relation: row
            for row, label in labels
            if not (label.original_head_relation or label.on_root)
        }
        return list(rows), nlp.model.weights["parser.embeddings.labels"][
            list(rows.values())
        ].astype("f4")
    # A tag of any one column stands for the mean of the combinations that it is part of.
    vectors, rows_by_tag = (
        encoder.tags.embed_strings(StringArray.from_strings(metadata.tags)),
        dict[str, list[int]](),
    )
    columns = 1 + (metadata.tag_columns[:2] == ("upos", "xpos"))
    for row, tag in enumerate(metadata.tags):
        for name in dict.fromkeys(tag.split("\t")[:columns]):
            rows_by_tag.setdefault(name, []).append(row)
    return list(rows_by_tag), np.array(
        [vectors[rows].mean(axis=0) for rows in rows_by_tag.values()]
    )


def find_neighbors(
    nlp: Parser, name: str, embedding_type: EmbeddingType = "word", count: int = 10
) -> list[tuple[str, float]]:
    """Return the `count` nearest names with their cosine similarities."""
    names, vectors = get_embeddings(nlp, embedding_type)
    vocabulary = nlp.pipeline.components.encoder.words
    name = name.encode(errors="replace").decode()  # A command line can hold any bytes.
    hashes = vocabulary.extract_features(StringArray.from_strings([name]))
    if name in names:
        vector = vectors[names.index(name)]
    elif (
        embedding_type == "word"
        and get_embedding_ids(vocabulary.embeddings.features, hashes)[0, 0] > UNKNOWN
    ):
        vector = vocabulary.embeddings.embed_features(hashes)[0]
    else:
        raise InputError(f"the model has no embedding for the {embedding_type} {name!r}")
    lengths = np.linalg.norm(vectors, axis=1) * np.linalg.norm(vector)
    cosines = vectors @ vector / np.maximum(lengths, 1e-12)
    nearest = [row for row in np.argsort(-cosines)[: count + 1] if names[row] != name]
    return [(names[row], float(cosines[row])) for row in nearest[:count]]


def find_strong_features(
    nlp: Parser, threshold: float = DEFAULT_WEIGHT_THRESHOLD
) -> list[list[tuple[str, float]]]:
    """Return each hidden unit's input features with a weight above `threshold`, largest first."""
    architecture = _get_architecture(nlp)
    max_weights = [
        np.abs(nlp.model.weights[f"parser.{name}"]).reshape(-1, feature_count, size).max(axis=2)
        for name, feature_count, size in architecture.feature_groups
        if feature_count
    ]
    names = architecture.config.slots.names()
    return [
        [
            (names[feature], float(unit[feature]))
            for feature in np.argsort(-unit)
            if unit[feature] > threshold
        ]
        for unit in np.concatenate(max_weights, axis=1)
    ]


def plot_embeddings(nlp: Parser, path: FilePath) -> None:
    """Draw the tags and the labels on their first two principal components."""
    figure = import_extra("matplotlib.figure", "plot").Figure((13, 6.5), layout="constrained")
    embedding_types: tuple[EmbeddingType, ...] = ("tag", "label")
    for axes, embedding_type in zip(figure.subplots(1, 2), embedding_types, strict=True):
        names, vectors = get_embeddings(nlp, embedding_type)
        _draw_scatter_plot(axes, names[:_MAX_PLOTTED], vectors[:_MAX_PLOTTED])
        axes.set(title=f"{embedding_type.capitalize()} embeddings", xticks=[], yticks=[])
    suffix = Path(path).suffix.lower()
    if suffix not in (".png", ".svg", ".pdf"):
        raise InputError("the plot's extension must be .png, .svg or .pdf", path)
    with write_atomically(path) as stream:
        figure.savefig(stream, format=suffix[1:], dpi=90)


def _draw_scatter_plot(axes: Any, names: list[str], vectors: FloatArray) -> None:
    directions = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    directions -= directions.mean(axis=0)
    points = directions @ np.linalg.svd(directions)[2][:2].T
    axes.scatter(*points.T, s=10)
    label_positions, ranges = np.empty((0, 2)), np.maximum(np.ptp(points, axis=0), 1e-9)
    for name, point in zip(names, points, strict=True):
        position = point + ranges * (0.008, 0.005)
        while (np.abs(label_positions - position) < ranges * (0.1, 0.024)).all(axis=1).any():
            position[1] += ranges[1] * 0.012
        line = {"arrowstyle": "-", "color": "0.8", "shrinkA": 0}
        axes.annotate(name, point, position, fontsize=8, parse_math=False, arrowprops=line)
        label_positions = np.vstack([label_positions, position])
    axes.update_datalim(label_positions + ranges * (0.08, 0.02))
    axes.autoscale_view()
