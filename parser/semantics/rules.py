"""The schema of `relations.yaml`: a rule for each dependency relation, and word classes."""

import functools
from pathlib import Path
from typing import Literal

import msgspec

from parser.config.loader import load_yaml_config
from parser.config.types import BaseConfig
from parser.io.files import FilePath

RuleName = Literal[
    "subject", "argument", "oblique", "possessor", "compound", "name", "adjective", "adverb",
    "apposition", "attribute", "relative", "adverbial", "complement", "controlled", "conjunct",
    "coordinator", "determiner", "marker", "auxiliary", "copula", "expletive", "punctuation",
]  # fmt: skip
QuantifierName = Literal[
    "every", "none", "some", "not_every", "both", "neither", "all_of", "at_least", "more_than",
    "at_most", "fewer_than", "exactly", "several", "a_few", "most", "many", "few", "more", "fewer",
    "more_by", "as_many", "wh", "unknown",
]  # fmt: skip
Lemmas = frozenset[str]


class SemanticRules(BaseConfig, frozen=True, dict=True):
    """The fields are documented in `relations.yaml`."""

    relations: dict[str, tuple[RuleName, str]]
    roles: list[str]
    questions: dict[str, list[str]]
    quantifiers: dict[str, QuantifierName]
    antonyms: dict[str, str]
    every: Lemmas
    none: Lemmas
    some: Lemmas
    definite: Lemmas
    negations: Lemmas
    disjunctions: Lemmas
    conditions: Lemmas
    modals: Lemmas
    relative_pronouns: Lemmas
    quantity_adjectives: Lemmas
    quantity_nouns: Lemmas
    units: Lemmas
    time_units: Lemmas
    event_adverbs: Lemmas
    connective_adverbs: Lemmas
    intensifiers: Lemmas
    hedges: Lemmas
    nonveridical_adverbs: Lemmas
    transitive_verbs: Lemmas
    locative_prepositions: Lemmas
    event_prepositions: Lemmas
    circumstantial_prepositions: Lemmas
    factive_markers: Lemmas
    unreal_markers: Lemmas
    fictions: Lemmas
    factives: Lemmas
    implicatives: Lemmas
    negative_implicatives: Lemmas
    perception_verbs: Lemmas
    monotone_attitudes: Lemmas
    subject_control: Lemmas
    interrogative_verbs: Lemmas
    raising_predicates: Lemmas
    intensional_verbs: Lemmas
    nonmonotone_verbs: Lemmas
    creation_verbs: Lemmas
    kind_object_verbs: Lemmas
    ergative_verbs: Lemmas
    punctual_verbs: Lemmas
    collective_predicates: Lemmas
    reciprocal_verbs: Lemmas
    collective_markers: Lemmas
    kind_predicates: Lemmas
    temporary_states: Lemmas
    privatives: Lemmas
    materials: Lemmas
    absolutes: Lemmas
    colors: Lemmas
    nationalities: Lemmas
    ordinals: Lemmas
    intensional_nouns: Lemmas
    content_nouns: Lemmas
    inanimate_object_verbs: Lemmas
    impersonals: Lemmas
    person_nouns: Lemmas
    male_words: Lemmas
    female_words: Lemmas

    @functools.cached_property
    def quantifier_words(self) -> Lemmas:
        """The words that can start a quantifier."""
        return frozenset(phrase.split()[0] for phrase in self.quantifiers)


def load_rules(path: FilePath | None = None) -> SemanticRules:
    """Return the built-in rules, with each section that the file at `path` has replaced."""
    if path is None:
        return _load_builtin_rules()
    fields = [
        (field.name, field.type, msgspec.UNSET) for field in msgspec.structs.fields(SemanticRules)
    ]
    schema = msgspec.defstruct("OptionalRules", fields, bases=(BaseConfig,), frozen=True)
    sections = msgspec.structs.asdict(load_yaml_config(schema, path, None))
    overrides = {name: value for name, value in sections.items() if value is not msgspec.UNSET}
    return msgspec.structs.replace(_load_builtin_rules(), **overrides)


@functools.cache
def _load_builtin_rules() -> SemanticRules:
    return load_yaml_config(SemanticRules, Path(__file__).with_name("relations.yaml"), None)
