"""The stage that adds enhanced dependencies."""

import dataclasses

from parser.corpus.annotations import Annotations
from parser.corpus.batch import Batch
from parser.corpus.scan import DEPS
from parser.engine.stage import Layer, StageAnnotations
from parser.enhanced.deps import compute_deps


class EnhancedStage:
    requires = Layer.TAGS | Layer.TREE
    provides = Layer.ENHANCED_GRAPH

    def annotate(self, batch: Batch, annotations: StageAnnotations) -> None:
        annotations.columns[DEPS] = compute_deps(annotations)


def enhance_annotations(annotations: Annotations) -> Annotations:
    """Return a copy with DEPS derived from the basic trees, whether predicted or from the input."""
    columns = annotations.columns | {DEPS: compute_deps(annotations)}
    return dataclasses.replace(annotations, columns=columns)
