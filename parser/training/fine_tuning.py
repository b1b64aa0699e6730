"""Fine-tunes an existing model's tagger and parser, and keeps its other stages."""

import dataclasses

import msgspec

from parser.corpus.annotations import Annotations
from parser.corpus.batch import Batch, Chunk
from parser.corpus.scan import COLUMNS, DEPREL
from parser.errors import InputError
from parser.formats.conllu import format_conllu
from parser.kernels.string_array import StringArray
from parser.pipeline.model import Model
from parser.pipeline.options import ParseOptions
from parser.pipeline.pipeline import Pipeline
from parser.training.context import TrainingContext
from parser.training.lemmatizer_extension import extend_lemmatizer
from parser.training.sentences import train_parser
from parser.training.treebanks import find_filled_tag_columns


def fine_tune_parser(context: TrainingContext, initial_model: Model) -> Model:
    pipeline = Pipeline(initial_model, str(context.device), trust_tags=True)
    is_labeled = set(pipeline.components.decoder.relations) != {"_"}
    if is_labeled and context.train.get_column(DEPREL).get_blank_mask().all():
        raise context.train.create_error(0, "DEPREL is '_', but the initial model has relations")
    context = dataclasses.replace(context, train=_complete_tag_columns(pipeline, context.train))
    metadata, weights = train_parser(context, initial_model)
    weights |= {
        name: array
        for name, array in initial_model.weights.items()
        if name.startswith(("lemmatizer.", "text."))
    }
    metadata = msgspec.structs.replace(
        metadata,
        lemmatizer_rules=initial_model.metadata.lemmatizer_rules,
        tokenizer_rules=initial_model.metadata.tokenizer_rules,
    )
    return extend_lemmatizer(context, Model(metadata, weights), initial_model.metadata.tags)


def _complete_tag_columns(pipeline: Pipeline, train: Batch) -> Batch:
    """Predict the model's tag columns that `train` lacks, or it would learn to leave them blank."""
    filled = find_filled_tag_columns(train)
    missing = [name for name in pipeline.model.metadata.tag_columns if name not in filled]
    if not missing:
        return train
    if not pipeline.config.tagger:
        message = f"the initial model reads {missing[0].upper()}, which this treebank lacks"
        raise InputError(message, train.chunk.name)
    predictions = pipeline.run_stages(train, ParseOptions())
    values, classes = pipeline.components.tagger.tags.values, predictions.tag_classes
    columns = {
        column: StringArray.from_strings([*values[column], "_"]).take(classes)
        for column in map(COLUMNS.index, missing)
    }
    return Batch(Chunk(format_conllu(Annotations(train, columns)), train.chunk.name))
