"""A training run: the stages in order, and then calibration."""

from collections.abc import Collection

import msgspec
import torch

from parser.engine.weights import merge_with_prefixes
from parser.pipeline.components import CALIBRATION_WEIGHTS
from parser.pipeline.model import Model
from parser.training.calibration import calibrate_confidences
from parser.training.context import TrainingContext
from parser.training.fine_tuning import fine_tune_parser
from parser.training.lemmatizer import train_lemmatizer
from parser.training.segmentation import train_segmenter
from parser.training.sentences import train_parser


def run_training(
    context: TrainingContext, initial_model: Model | None, stages: Collection[str]
) -> Model:
    """Train `stages`, and keep the other stages of `initial_model`."""
    with torch.random.fork_rng(devices=[]):
        if initial_model is None:
            model = train_parser(context)
        elif "parser" in stages:
            model = fine_tune_parser(context, initial_model)
        else:
            model = _replace_config(initial_model, credit=context.config.credit)
        if "lemmatizer" in stages:
            model = train_lemmatizer(context, model)
        if "tokenizer" in stages:
            model = _train_tokenizer(context, model)
    if CALIBRATION_WEIGHTS not in model.weights:
        model = calibrate_confidences(context, model)
    return model


def _train_tokenizer(context: TrainingContext, model: Model) -> Model:
    """Return `model` with the tokenizer and sentence splitter of `config.text`, if it has one."""
    config, rules, scores = context.config.text, None, model.metadata.scores
    weights = {name: array for name, array in model.weights.items() if not name.startswith("text.")}
    if config:
        rules, text_weights, dev_scores = train_segmenter(context)
        weights |= merge_with_prefixes(text=text_weights)
        scores = scores | {name: round(score, 2) for name, score in dev_scores.items()}
    metadata = msgspec.structs.replace(model.metadata, tokenizer_rules=rules, scores=scores)
    return _replace_config(Model(metadata, weights), text=config)


def _replace_config(model: Model, **sections: object) -> Model:
    config = msgspec.structs.replace(model.metadata.config, **sections)
    return Model(msgspec.structs.replace(model.metadata, config=config), model.weights)
