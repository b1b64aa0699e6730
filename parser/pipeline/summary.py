"""A description of a model for its users."""

from typing import Any

import msgspec

from parser.pipeline.migrations import FORMAT_VERSION
from parser.pipeline.pipeline import Pipeline


def summarize_model(pipeline: Pipeline) -> dict[str, Any]:
    (metadata, weights), config = pipeline.model, pipeline.config
    stages = {
        "tokenizer": metadata.tokenizer_rules,
        "tagger": config.tagger,
        "lemmatizer": metadata.lemmatizer_rules,
        "parser": True,
    }
    algorithm: dict[str, Any] = {"decoder": config.graph.decoder} if config.graph else {}
    if labels := metadata.label_inventory:
        algorithm = {
            "system": labels.system,
            "crossing": labels.crossing,
            "beam": config.parser.beam,
        }
    return {
        "format_version": FORMAT_VERSION,
        "stages": [name for name, is_present in stages.items() if is_present],
        "tag_columns": list(metadata.tag_columns),
        **algorithm,
        "words": len(metadata.words),
        "tags": len(metadata.tags),
        "relations": len(set(pipeline.components.decoder.relations) - {"_"}),
        "parameters": sum(array.size for array in weights.values() if array.dtype.kind != "u"),
        "training": metadata.training_statistics,
        "dev_scores": metadata.scores,
        "credit": config.credit,
        "config": msgspec.json.decode(msgspec.json.encode(config)),
    }
