"""Converts the lemmatizer of a format 1 model. Called by `pipeline.migrations`.

Format 1 had a lookup table of literal lemmas, and a network over the parser's embeddings whose
classes were pairs of a case and an edit script. It had no evidence and no context rules.
"""

from typing import Any

import msgspec
import numpy as np

from parser.engine.embeddings import FIRST_FEATURE, FeatureEmbeddings
from parser.engine.feature_hashing import extract_tag_features
from parser.engine.weights import (
    InvalidModelError,
    merge_with_prefixes,
    select_prefix,
    validate_weights,
)
from parser.kernels.arrays import Float32Array, WeightArray
from parser.kernels.casing import SAME_CASE
from parser.tagging.edit_scripts import EditScript
from parser.tagging.lemma_candidates import ENDING_HASH_COUNT, EXTRA_CLASS_COUNT, SOURCE_COUNT
from parser.tagging.lemma_tables import (
    CASE_COUNT,
    CONTEXT_OFFSETS,
    EVIDENCE_CODE_COUNT,
    create_tag_keys,
    export_table,
)
from parser.tagging.tagger import TagSet

_INT8_MAX = 127
_MASKED_BIAS = -1e30
_FREQUENT_SCRIPT_COUNT = 32  # Format 1 lists scripts by descending frequency.
_MAX_RARE_INSERTION = 1


def migrate_lemmatizer_from_1(metadata: dict[str, Any], weights: dict[str, WeightArray]) -> None:
    config, rules = metadata["config"], metadata["lemmatizer_rules"]
    network = config["lemmatizer"]["network"]
    old_scripts = msgspec.convert(rules["scripts"], list[tuple[int, str, str, str, str]])
    hidden_size, word_size = network["hidden"], config["words"]["size"]
    old = {name: weights.pop(f"lemmatizer.{name}") for name in select_prefix(weights, "lemmatizer")}
    row_count = FIRST_FEATURE + len(weights["words.keys"])
    embeddings, scales = validate_weights(
        select_prefix(weights, "words"),
        {"embeddings": (row_count, word_size), "scales": (row_count,)},
    ).values()
    shapes = {
        "words": (hidden_size, word_size),
        "tags": (hidden_size, config["tags"]["size"]),
        "bias": (hidden_size,),
        "classes": (len(old_scripts), network["member_units"] or hidden_size),
    }
    word_matrix, tag_matrix, bias, old_classes = validate_weights(old, shapes).values()
    if old["keys"].shape != (rules["lookup_lemmas"].count("\n") + 1,):
        raise InvalidModelError("lemmatizer.keys does not have one key for each lemma")

    script_ids, kept_classes = {EditScript(): 0}, {}
    for rank, (case, *affixes) in enumerate(old_scripts):
        if _is_plausible(script := EditScript(*affixes), rank):
            kept_classes[script_ids.setdefault(script, len(script_ids)), case] = old_classes[rank]
    classes = np.zeros((len(script_ids) + EXTRA_CLASS_COUNT, CASE_COUNT, hidden_size), np.float16)
    class_bias = np.full(classes.shape[:2], _MASKED_BIAS, np.float32)
    for index, vector in kept_classes.items():
        classes[index][: len(vector)], class_bias[index] = vector, 0

    # The first layer is linear, so it is folded into the embeddings.
    word_vectors = embeddings @ word_matrix.T
    row_scales = np.abs(word_vectors).max(axis=1) / _INT8_MAX + np.float32(1e-12)
    tags = TagSet(metadata["tags"], metadata["tag_columns"])
    tag_vectors = _embed_predicted_tags(tags, config["tags"]["size"], weights) @ tag_matrix.T + bias
    operations = len(script_ids) + np.arange(len(old["keys"]), dtype=np.int32)
    new = {
        "words.keys": weights["words.keys"].copy(),
        "words.embeddings": np.rint(word_vectors / row_scales[:, None]).astype(np.int8),
        "words.scales": scales * row_scales,
        "tag_vectors": tag_vectors,
        "classes": classes,
        "class_bias": class_bias,
        "evidence_weights": np.zeros((SOURCE_COUNT, EVIDENCE_CODE_COUNT, CASE_COUNT), np.float16),
        "ending_weights": np.zeros(ENDING_HASH_COUNT, np.float16),
        "tag_keys": create_tag_keys(tags.groups),
        "context_weights": np.zeros((0, len(CONTEXT_OFFSETS), len(tag_vectors) + 1), np.float16),
        **export_table("lookup", old["keys"], CASE_COUNT * operations + SAME_CASE, np.uint64),
        **export_table("evidence", np.zeros(0, np.uint64), np.zeros(0, np.int8), np.uint32),
    }
    weights |= merge_with_prefixes(lemmatizer=new)
    rules |= {"scripts": list(script_ids), "word_features": config["words"]["attributes"]}


def _is_plausible(script: EditScript, rank: int) -> bool:
    """Reject the scripts that expand one abbreviation or join one wrongly split word."""
    if (affixes := "".join(script)) != affixes.lower():
        return False
    is_insertion = not (script.old_prefix or script.old_suffix)
    return not is_insertion or rank < _FREQUENT_SCRIPT_COUNT or len(affixes) <= _MAX_RARE_INSERTION


def _embed_predicted_tags(tags: TagSet, size: int, weights: dict[str, WeightArray]) -> Float32Array:
    embeddings = FeatureEmbeddings(select_prefix(weights, "tags"), size)
    vectors = embeddings.embed_features(extract_tag_features(tags.spans, tags.columns))[:, :size]
    name = "tagger.predicted_tag_affine"
    scale, shift = validate_weights(weights, {name: (2, size)})[name]
    return vectors * (1 + scale) + shift  # type: ignore[no-any-return]
