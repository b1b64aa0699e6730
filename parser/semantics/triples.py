"""Subject-relation-object triples. Unlike a formula, they are extracted from opaque clauses too."""

import itertools
from collections.abc import Iterator
from typing import Literal, NamedTuple

from parser.semantics.nodes import UNKNOWN_RULE, Node, get_index
from parser.semantics.propagation import Propagation
from parser.semantics.rules import SemanticRules
from parser.semantics.verb_groups import (
    FUTURE,
    PAST,
    VerbGroup,
    analyze_verb_group,
    find_negations,
    get_inflection,
    get_role,
    is_question,
    is_verb,
    shares_auxiliaries,
)

Status = Literal["asserted", "negated", "future", "unasserted"]
Structure = Literal["svo", "intransitive", "oblique", "copular", "nominal"]

_PHRASE_RULES = "name", "compound", "adjective", "determiner", "possessor"
_DOWNWARD_WORDS = frozenset(["few", "fewer", "less", "zero", "hardly", "scarcely", "barely"])


class Triple(NamedTuple):
    """One row of `Meaning.triples`. A missing phrase is empty, and its offsets are None.

    Attributes:
        subject: The agent, also in a passive clause.
        relation: The verb's lemma, with any negation, modal, "will" and preposition.
        object: The object, or the noun after the preposition or the copula.
        status: `asserted`, `negated`, `future`, or `unasserted` for what is only supposed,
            asked, ordered, reported or one of several alternatives.
        subject_start: The subject's first character offset in the document.
        subject_end: The offset after its last character.
        object_start: The object's first character offset.
        object_end: The offset after its last character.
        structure: `svo` for a verb with a subject and a direct object; `intransitive` for a verb
            that lacks either; `oblique` for a prepositional or indirect object; `copular` after
            "be"; `nominal` for a possessor, an apposition or a phrase that modifies a noun.
    """

    subject: str
    relation: str
    object: str
    status: Status
    subject_start: int | None
    subject_end: int | None
    object_start: int | None
    object_end: int | None
    structure: Structure


def extract_triples(root: Node, rules: SemanticRules) -> list[Triple]:
    extractor = _TripleExtractor(root, rules)
    return [triple for node in root.get_subtree() for triple in extractor.extract_rows(node)]


class _TripleExtractor:
    def __init__(self, root: Node, rules: SemanticRules) -> None:
        self._rules, self._propagation = rules, Propagation(rules)
        self._is_question = is_question(root)
        self._negative_words = rules.none | {"neither"}
        self._antecedents = {
            pronoun: clause.parent
            for clause in root.get_subtree()
            if clause.rule == "relative"
            and (pronoun := self._propagation.get_relative_pronoun(clause))
        }

    def extract_rows(self, node: Node) -> Iterator[Triple]:
        if _is_predicate(node):
            yield from self._extract_clause_rows(node)
        if node.tag in ("NOUN", "PROPN") and node.rule != "name":
            yield from self._extract_nominal_rows(node)

    def _extract_clause_rows(self, node: Node) -> Iterator[Triple]:
        group, subjects = self._get_verb_group(node), self._find_subjects(node)
        prefix = [modal.lemma for modal in group.modals] + ["will"] * (group.tense == FUTURE)
        rows: list[tuple[str, Node | None, Structure]]
        if is_verb(node) and node.lemma != "be":
            verb = node.get_lemma_text()
            subjects, rows = self._find_verb_arguments(node, subjects, group.is_passive)
        else:
            is_adjective = node.tag == "ADJ" and not node.get_children("determiner")
            verb = f"be {node.get_lemma_text()}" if is_adjective else "be"
            rows = [
                (_get_preposition(child), child, "copular")
                for child in node.get_children("oblique")
            ]
            if not is_adjective and not is_verb(node):
                rows = [(_get_preposition(node), node, "copular")]
            rows = rows or [("", None, "copular")]
        for preposition, argument, structure in rows:
            objects = [argument] if argument is node else self._expand_conjuncts(argument)
            all_subjects = [
                noun for subject in subjects for noun in self._expand_conjuncts(subject)
            ]
            for subject, noun in itertools.product(all_subjects or [None], objects):
                if not (subject or noun):
                    continue
                nouns = [word for word in (subject, noun) if word]
                is_negated, status = self._get_status(node, group, nouns)
                relation = " ".join(filter(None, ["not" * is_negated, *prefix, verb, preposition]))
                is_complete = structure != "svo" or subject
                yield self._create_triple(
                    subject, relation, noun, status, structure if is_complete else "intransitive"
                )

    def _get_status(self, node: Node, group: VerbGroup, nouns: list[Node]) -> tuple[bool, Status]:
        """Return whether the row that relates `nouns` is negated, and its status."""
        negation_count = len(group.negations) + sum(map(self._is_denied, nouns))
        is_negated = (negation_count + self._is_denied(node, is_noun=False)) % 2 == 1
        is_alternative = not is_negated and any(map(self._is_alternative, [node, *nouns]))
        is_uncertain = is_alternative or self._has_uncertain_argument(node, nouns)
        if is_uncertain or not self._is_asserted(node):
            return is_negated, "unasserted"
        if is_negated:
            return True, "negated"
        return False, "future" if group.tense == FUTURE else "asserted"

    def _find_verb_arguments(
        self, verb: Node, subjects: list[Node], is_passive: bool
    ) -> tuple[list[Node], list[tuple[str, Node | None, Structure]]]:
        """Return the agents, and the preposition, noun and structure of each other argument."""
        arguments = verb.get_children("argument", "oblique") + self._find_shared_objects(verb)
        roles = [(get_role(argument, is_passive), argument) for argument in arguments]
        has_object = any(role == "Patient" for role, _ in roles)
        if not has_object:  # UD makes the only object of "persuade" or "tell" an indirect one.
            roles = [("Patient" if noun.relation == "iobj" else role, noun) for role, noun in roles]
        if is_passive:
            roles = [("To" if has_object else "Patient", subject) for subject in subjects] + roles
            subjects = [argument for role, argument in roles if role == "Agent"]
        elif verb.rule == "relative" and verb.parent and verb.get_children("subject"):
            has_gap = not has_object and not self._propagation.get_relative_pronoun(verb)
            roles += [("Patient", verb.parent)] * has_gap
        rows: list[tuple[str, Node | None, Structure]] = [
            ("", noun, "svo") for role, noun in roles if role == "Patient"
        ]
        rows += [
            ("" if role == "Circumstance" else role.lower(), noun, "oblique")
            for role, noun in roles
            if role not in ("Agent", "Patient")
        ]
        return subjects, rows or [("", None, "intransitive")]

    def _find_shared_objects(self, verb: Node) -> list[Node]:
        if objects := self._propagation.get_shared_objects(verb):
            return objects
        # The parser may attach the object of "washed and dried the dishes" to the second verb.
        if verb.get_children("argument") or verb.lemma not in self._rules.transitive_verbs:
            return []
        conjuncts = [node for node in verb.get_children("conjunct") if node.index == verb.index + 2]
        return [noun for conjunct in conjuncts for noun in conjunct.get_children("argument")]

    def _extract_nominal_rows(self, noun: Node) -> Iterator[Triple]:
        name_parts = self._get_phrase_nodes(noun)
        for modifier in noun.get_children("oblique", "possessor", "apposition"):
            if modifier.rule == "oblique" and modifier in name_parts:
                continue
            preposition = _get_preposition(modifier) if modifier.rule != "possessor" else "of"
            for other in self._expand_conjuncts(modifier):
                is_asserted = modifier.rule != "oblique" or self._is_referential(noun)
                is_asserted = is_asserted and not (
                    other and (self._is_denied(other) or self._is_alternative(other))
                )
                status: Status = "asserted" if is_asserted else "unasserted"
                yield self._create_triple(
                    noun, f"be {preposition}".strip(), other, status, "nominal"
                )

    def _get_verb_group(self, node: Node) -> VerbGroup:
        group, head = analyze_verb_group(node, self._rules), node.parent
        if node.rule == "conjunct" and head and shares_auxiliaries(head, node):
            shared = self._get_verb_group(head)
            is_contrast = node.find_children("coordinator", ["but"])
            return shared._replace(
                negations=group.negations + ([] if is_contrast else shared.negations)
            )
        if node.rule == "attribute" and not group.auxiliaries and not node.get_children("marker"):
            return group._replace(is_passive=get_inflection(node) == "ed")
        if node.rule == "controlled" and head and head.lemma in self._rules.implicatives:
            return group._replace(tense=self._get_verb_group(head).tense)
        return group

    def _find_subjects(self, node: Node) -> list[Node]:
        if (subjects := node.get_children("subject")) or not (head := node.parent):
            return subjects
        if node.rule == "controlled" and (controller := self._propagation.get_controller(node)):
            return [controller]
        if node.rule in ("attribute", "relative"):
            return [head]
        return (
            self._find_subjects(head)
            if node.rule in ("conjunct", "controlled", "adverbial")
            else []
        )

    def _expand_conjuncts(self, noun: Node | None) -> list[Node | None]:
        if noun is None:
            return [None]
        noun = self._antecedents.get(noun) or noun
        return [noun, *(node for node in noun.get_children("conjunct") if not _is_predicate(node))]

    def _is_denied(self, node: Node, is_noun: bool = True) -> bool:
        """Return whether `node` has "no" or "not", or is a conjunct of "neither ... nor"."""
        first = node.parent if node.rule == "conjunct" and node.parent else node
        conjuncts = [
            other for other in first.get_children("conjunct") if other.is_clause() != is_noun
        ]
        if any(other.find_children("coordinator", ["nor"]) for other in conjuncts):
            return not find_negations(first, self._rules)
        if not is_noun:
            return False
        is_negated = not _is_predicate(node) and find_negations(node, self._rules)
        determiners = (node.get_children("determiner") or first.get_children("determiner")) + [node]
        return bool(is_negated) or any(word.lemma in self._negative_words for word in determiners)

    def _is_alternative(self, node: Node) -> bool:
        first = node.parent if node.rule == "conjunct" and node.parent else node
        conjuncts = first.get_children("conjunct")
        return any(
            other.find_children("coordinator", self._rules.disjunctions) for other in conjuncts
        )

    def _has_uncertain_argument(self, predicate: Node, nouns: list[Node]) -> bool:
        """Return whether the row omits a word that denies it: an exception, or another "no"."""
        for argument in predicate.get_children("subject", "argument", "oblique"):
            if argument.get_marker_text() in (
                "according to",
                "except",
                "instead of",
                "rather than",
            ):
                return True
            group = self._expand_conjuncts(argument)
            if self._is_denied(argument) and not any(noun in group for noun in nouns):
                return True
        words = [word for noun in nouns for word in self._get_phrase_nodes(noun)]
        modifiers = [adverb for noun in nouns for adverb in noun.get_children("adverb")]
        return any(
            word.lemma in ("every", "all") and find_negations(noun, self._rules)
            for noun in nouns
            for word in noun.children
        ) or any(
            word.form in _DOWNWARD_WORDS and not any(other.form == "a" for other in words)
            for word in words + modifiers
        )

    def _is_referential(self, noun: Node) -> bool:
        """Return whether what modifies `noun` is presupposed, or asserted with its clause."""
        rules = self._rules
        if noun.find_children("determiner", rules.every | self._negative_words | {"any"}):
            return False
        if noun.lemma in rules.every | rules.none:
            return False
        if (
            noun.tag == "PROPN"
            or noun.find_children("determiner", rules.definite)
            or noun.get_children("possessor")
        ):
            return True
        head = noun if _is_predicate(noun) else noun.parent
        if head is None:
            return not self._is_question
        if not _is_predicate(head):
            return self._is_referential(head)
        is_intensional = head.lemma in rules.intensional_verbs | rules.nonmonotone_verbs
        return self._is_affirmed(head) and not (is_intensional and noun.rule != "subject")

    def _is_affirmed(self, node: Node) -> bool:
        is_denied = any(map(self._is_denied, node.get_children("subject")))
        is_negated = is_denied or self._get_verb_group(node).negations
        return not (is_negated or self._is_alternative(node)) and self._is_asserted(node)

    def _is_asserted(self, node: Node) -> bool:
        """Return whether the sentence commits to the clause `node`, or to its negation."""
        rules, head, group = self._rules, node.parent, self._get_verb_group(node)
        if group.modals or node.find_children("adverb", rules.nonveridical_adverbs):
            return False
        for clause in node.get_children("adverbial"):
            if clause.find_children("marker", rules.conditions):
                return False
        if any(map(_is_predicate, node.get_children(UNKNOWN_RULE))):
            return False  # "The firm will close, he said."
        if head is None:
            return not self._is_question and bool(node.get_children("subject"))
        if node.rule in ("relative", "attribute"):
            return not node.find_children(
                "marker", ["to", "that", "of", "for", "whether"]
            ) and self._is_referential(head)
        if node.rule == "conjunct" and _is_predicate(head):
            if node.get_children("subject") and not head.parent and not self._is_question:
                return not any(
                    clause.index < head.index for clause in head.get_children("adverbial", "adverb")
                )
            return self._is_asserted(head)
        marker = node.get_marker_text()
        if node.rule == "adverbial":
            is_episodic = (
                marker in ("", "after", "while", "since", "as")
                and self._get_verb_group(head).tense == PAST
            )
            return (marker in rules.factive_markers or is_episodic) and self._is_affirmed(head)
        if node.rule == "complement":
            return (
                marker in ("", "that") and head.lemma in rules.factives and self._is_affirmed(head)
            )
        if node.rule == "controlled":
            return head.lemma in rules.implicatives and self._is_affirmed(head)
        return node.rule == UNKNOWN_RULE and self._is_asserted(head.copy_without([node]))

    def _get_phrase_nodes(self, noun: Node) -> list[Node]:
        """Return the words of the noun phrase, without its clauses and prepositional phrases."""
        nodes = [noun]
        for node in nodes:
            for child in node.children:
                is_name = node.tag == child.tag == "PROPN" and child.get_marker_text() == "of"
                is_modifier = child.rule in _PHRASE_RULES or (
                    node is not noun
                    and child.rule in ("adverb", "oblique")
                    and child.index < noun.index
                )
                if (
                    (is_name and child.rule == "oblique")
                    or (is_modifier and child.lemma not in self._negative_words)
                    or (node is not noun and child.rule == "marker" and child.index < noun.index)
                ):
                    nodes.append(child)
        return nodes

    def _create_triple(
        self,
        subject: Node | None,
        relation: str,
        noun: Node | None,
        status: Status,
        structure: Structure,
    ) -> Triple:
        subject_text, *subject_span = self._get_phrase(subject)
        object_text, *object_span = self._get_phrase(noun)
        return Triple(
            subject_text,
            relation,
            object_text,
            status,
            subject_span[0],
            subject_span[1],
            object_span[0],
            object_span[1],
            structure,
        )

    def _get_phrase(self, noun: Node | None) -> tuple[str, int | None, int | None]:
        if noun is None:
            return "", None, None
        nodes = self._get_phrase_nodes(noun)
        first, last = min(nodes, key=get_index).word, max(nodes, key=get_index).word
        text = first.sentence[first.id - 1 : last.id].text
        return " ".join(text.split()), first.start, last.end


def _is_predicate(node: Node) -> bool:
    if node.rule in ("auxiliary", "copula", "adjective", "compound", "marker", "name"):
        return False
    head = node.parent
    if node.rule == "conjunct" and head and head.get_children("copula") and not node.is_clause():
        return True  # "Is a doctor and a lawyer."
    return node.is_clause()


def _get_preposition(node: Node) -> str:
    markers = [marker for marker in node.get_children("marker") if marker.relation == "case"]
    if not markers and node.rule == "conjunct" and node.parent and node.tag != "ADJ":
        return _get_preposition(node.parent)
    return " ".join(word.form for marker in markers for word in marker.get_expression())
