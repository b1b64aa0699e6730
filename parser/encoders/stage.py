"""The stage that turns word forms into vectors."""

import dataclasses

from parser.corpus.batch import Batch
from parser.encoders.encoder import Encoder
from parser.engine.stage import Layer, StageAnnotations


@dataclasses.dataclass
class EncoderStage:
    encoder: Encoder

    requires = Layer.FORMS
    provides = Layer.WORD_VECTORS

    def annotate(self, batch: Batch, annotations: StageAnnotations) -> None:
        annotations.word_encodings = self.encoder.encode(batch)
