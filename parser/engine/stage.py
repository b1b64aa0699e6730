"""What a stage of the pipeline is. Each package has its stages in a module called `stage`."""

import dataclasses
import enum
from typing import Protocol

from parser.corpus.annotations import Annotations
from parser.corpus.batch import Batch
from parser.engine.embeddings import Encoding
from parser.kernels.arrays import BoolArray, Int32Array


class Layer(enum.Flag):
    """The layers of annotation that stages require and provide."""

    FORMS = enum.auto()  # Every batch has these.
    WORD_VECTORS = enum.auto()
    TAGS = enum.auto()
    LEMMAS = enum.auto()
    TREE = enum.auto()
    ENHANCED_GRAPH = enum.auto()


@dataclasses.dataclass(eq=False)
class StageAnnotations(Annotations):
    """Annotations with the intermediate values that stages pass on, and that no result keeps."""

    word_encodings: list[Encoding] = dataclasses.field(default_factory=list)  # Words, context.
    tag_encoding: Encoding = dataclasses.field(init=False)
    tag_classes: Int32Array = dataclasses.field(init=False)  # Indices in the tagger's tag set.
    is_predicted: BoolArray | bool = False  # The words whose blank columns are to be filled.
    overwrites_input: bool = False  # Whether their other columns are replaced too.

    @property
    def parser_inputs(self) -> list[Encoding]:
        return [*self.word_encodings, self.tag_encoding]

    def drop_intermediates(self) -> Annotations:
        return Annotations(*(getattr(self, name) for name in Annotations.__match_args__))


class Stage(Protocol):
    """Immutable once built, so that threads can share it."""

    requires: Layer
    provides: Layer

    def annotate(self, batch: Batch, annotations: StageAnnotations) -> None:
        """Add the `provides` layers to `annotations`, which has the `requires` layers."""
