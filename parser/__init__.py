"""cubeparse: a fast dependency parser."""

from parser.errors import InputError, Location
lazy from parser.api.inputs import read_conllu
lazy from parser.api.parser import Parser
lazy from parser.api.tracing import oracle_trace
lazy from parser.constituency.grammar import Grammar
lazy from parser.constituency.learning import learn_grammar
lazy from parser.constituency.scoring import score_brackets
lazy from parser.constituency.trees import read_trees
lazy from parser.diora.evaluation import evaluate_induced
lazy from parser.diora.induction import induce
lazy from parser.diora.model import Diora
lazy from parser.document.document import Document
lazy from parser.document.sentence import Sentence
lazy from parser.document.span import Span
lazy from parser.document.word import Token, Word
lazy from parser.evaluation.run import evaluate
lazy from parser.evaluation.scores import Scores
lazy from parser.io.fetch import fetch
lazy from parser.search import Match, QueryCostError
lazy from parser.segmentation.overrides import Overrides
lazy from parser.semantics.attachments import readings
lazy from parser.semantics.entailment import entails
lazy from parser.semantics.facts import Facts
lazy from parser.semantics.meaning import Meaning
lazy from parser.semantics.questions.api import Questions
lazy from parser.training import distill, train

__version__ = "0.2.0"
__all__ = [
    "Diora",
    "Document",
    "Facts",
    "Grammar",
    "InputError",
    "Location",
    "Match",
    "Meaning",
    "Overrides",
    "Parser",
    "QueryCostError",
    "Questions",
    "Scores",
    "Sentence",
    "Span",
    "Token",
    "Word",
    "distill",
    "entails",
    "evaluate",
    "evaluate_induced",
    "fetch",
    "induce",
    "learn_grammar",
    "oracle_trace",
    "read_conllu",
    "read_trees",
    "readings",
    "score_brackets",
    "train",
]
