"""`Meaning`: what a parsed sentence says, as a formula and as triples."""

import functools

from parser.document.sentence import Sentence
from parser.errors import InputError
from parser.io.files import FilePath
from parser.semantics.logic import Formula, parse_formula
from parser.semantics.nodes import CONTENT_TAGS, build_tree
from parser.semantics.rules import SemanticRules, load_rules
lazy from parser.semantics.translation.discourse import Translation, translate_sentences
lazy from parser.semantics.triples import Triple, extract_triples


class Meaning:
    """The formula and the triples of an English sentence. `str` gives the formula's text.

    Args:
        sentence: One parsed sentence.
        rules: A YAML file whose sections replace those of the built-in `relations.yaml`.

    Raises:
        InputError: If `sentence` has no tree, over 2,000 words or a depth over 60, or if `rules`
            is invalid.
    """

    def __init__(self, sentence: Sentence, rules: SemanticRules | FilePath | None = None) -> None:
        if not isinstance(sentence, Sentence):
            raise InputError(
                "sentence must be one parsed sentence, such as nlp(text)[0], "
                f"got {type(sentence).__name__}"
            )
        self.sentence = sentence
        self.rules = rules if isinstance(rules, SemanticRules) else load_rules(rules)
        self._root = build_tree(sentence, self.rules)

    def __str__(self) -> str:
        return self.translation.formula

    @functools.cached_property
    def translation(self) -> Translation:
        """The formula's text, with what `entails` needs to read the sentence in a context."""
        return translate_sentences([self.sentence], self.rules)

    @property
    def formula(self) -> Formula:
        """The formula as an `nltk.sem.logic.Expression`."""
        return parse_formula(str(self))

    @property
    def coverage(self) -> tuple[int, int]:
        """The number of content words that are opaque in the formula, and of all content words."""
        ids = {word.id for word in self.sentence if word.upos in CONTENT_TAGS}
        return len(ids & self.translation.opaque_indices), len(ids)

    @property
    def triples(self) -> list[Triple]:
        """A row for each subject and object of each predicate, in the order of the predicates."""
        return extract_triples(self._root, self.rules)
