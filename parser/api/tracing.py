"""Traces of single sentences, for study."""

import numpy as np

from parser.corpus.batch import Batch, Chunk
from parser.corpus.scan import DEPREL, FORM
from parser.corpus.trees import read_heads
from parser.display.arcs import MAX_WORDS
from parser.document.sentence import Sentence
from parser.errors import InputError, check_choice
from parser.pipeline.options import ParseOptions
from parser.pipeline.pipeline import Pipeline
from parser.transition.architecture import create_decoder_state
from parser.transition.config import System
from parser.transition.gold import build_oracle_trees, find_nonprojective_sentences
from parser.transition.stage import TransitionParser
from parser.transition.systems import SYSTEMS
from parser.transition.trace import TraceStep, trace_model, trace_oracle


def trace_sentence(pipeline: Pipeline, batch: Batch, retag: bool) -> list[TraceStep]:
    forms, decoder = _get_forms(batch), pipeline.components.decoder
    if not isinstance(decoder, TransitionParser):
        raise InputError("a graph-based model has no transitions to trace")
    inputs = pipeline.run_stages(batch, ParseOptions(1, retag)).parser_inputs
    state = create_decoder_state(decoder.scorer, inputs, batch.offsets)
    return trace_model(decoder.scorer, state, forms, decoder.relations)


def oracle_trace(sentence: Sentence, system: System = "arc-standard") -> list[TraceStep]:
    """Trace a transition system's oracle.

    Args:
        sentence: A sentence with a gold tree.
        system: `arc-standard`, `swap`, `arc-hybrid` or `arc-eager`.

    Returns:
        The steps by which the oracle builds the tree.

    Raises:
        InputError: The sentence has no tree, or `system` cannot build it.
    """
    check_choice("system", system, SYSTEMS)
    batch = Batch(Chunk(sentence.to_conllu().encode()))
    forms, heads = _get_forms(batch), read_heads(batch)
    if system != "swap" and find_nonprojective_sentences(heads, batch.offsets).any():
        raise InputError(f"the tree is non-projective, so {system} cannot build it; use swap")
    gold = build_oracle_trees(heads, np.arange(1, batch.word_count + 1), batch.offsets)
    relations = ["", *batch.get_column(DEPREL).to_list()]
    steps = trace_oracle(SYSTEMS.index(system), gold, forms, relations)
    if sum(step.arc is not None for step in steps) < batch.word_count:
        raise InputError("the tree needs more swaps than the limit allows")
    return steps


def _get_forms(batch: Batch) -> list[str]:
    if batch.word_count > MAX_WORDS:
        raise batch.create_error(0, f"a traced sentence may have at most {MAX_WORDS:,} words")
    return batch.get_column(FORM).to_list()
