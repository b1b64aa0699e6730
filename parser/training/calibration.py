"""Fits the arc confidence model on the dev set."""

import numpy as np

from parser.corpus.annotations import Annotations
from parser.engine.calibration import fit_calibration
from parser.evaluation.scores import find_correct_arcs
from parser.pipeline.components import CALIBRATION_WEIGHTS
from parser.pipeline.model import Model
from parser.pipeline.options import ParseOptions
from parser.pipeline.pipeline import Pipeline
from parser.training.context import TrainingContext


def calibrate_confidences(context: TrainingContext, model: Model) -> Model:
    """Return `model` with weights fitted to its dev parses, from gold and from predicted tags."""
    pipeline, dev = Pipeline(model, str(context.device), trust_tags=True), context.dev
    decoder, beam_size = pipeline.components.decoder, pipeline.config.parser.beam
    features, is_correct = [], []
    for retag in (False, True) if pipeline.config.tagger else (False,):
        predictions = pipeline.run_stages(dev, ParseOptions(beam_size, retag))
        trees = decoder.decode_trees(dev, predictions.parser_inputs, beam_size)[0]
        features.append(decoder.extract_calibration_features(dev, predictions.parser_inputs, trees))
        is_correct.append(find_correct_arcs(Annotations(dev), predictions))
    weights = fit_calibration(
        np.concatenate(features), np.concatenate(is_correct), decoder.prior_weights
    )
    return Model(model.metadata, model.weights | {CALIBRATION_WEIGHTS: weights.astype(np.float32)})
