"""Rewrites a tree so that each construction has one shape, however the parser attached its words.

A multiword quantifier is recognized by its word sequence. Every word stays in the tree.
"""

import itertools

from parser.semantics.nodes import NOMINAL_TAGS, Node
from parser.semantics.numerals import parse_integer
from parser.semantics.rules import SemanticRules
from parser.semantics.verb_groups import get_inflection

COMPARATIVE_QUANTIFIERS = frozenset(["more", "fewer", "more_by", "as_many"])
EXCEPTIVES = frozenset(["except", "except for", "but", "apart from", "other than"])
_MAX_QUANTIFIER_WORDS = 8


def normalize_tree(root: Node, rules: SemanticRules) -> Node:
    """Rewrite the tree in place, and return its root."""
    anchor = root.copy_with([])  # A parent for the root, so that it can be replaced like any node.
    root.attach_to(anchor)
    words = root.get_subtree()
    if any(word.form in ("-", "o'clock") for word in words):
        _merge_tokens(words)
        words = anchor.children[0].get_subtree()
    offset = 0
    while offset < len(words):
        offset += _attach_quantifier(words, offset, rules) or 1
    for node in words:
        if node.rule == "marker" and node.parent:
            if node.parent.rule == "argument" and node.relation == "case" and node.tag == "ADP":
                node.parent.rule = "oblique"
            _attach_marked_phrase(node.parent, words, rules)
        elif node.lemma in ("either", "neither", "both") and node.rule == "coordinator":
            _attach_preconjunction(node)
        elif node.form in ("all", "each", "both") and node.rule == "adverb":
            _attach_floating_quantifier(node)
        elif node.lemma == "but" and node.rule == "coordinator" and node.parent:
            if not node.parent.is_clause() and node.parent.tag in NOMINAL_TAGS:
                node.rule = "marker"  # "Everyone but John."
                if not _attach_marked_phrase(node.parent, words, rules):
                    node.rule = "coordinator"
        elif node.relation == "csubj" and node.parent and not node.children:
            for subject in node.parent.get_children("subject"):
                if subject.index == node.index + 1:  # "Leading tenors" is not two subjects.
                    node.attach_to(subject, "adjective")
        elif node.lemma == "get":
            _attach_causative_participle(node)
        elif node.lemma in rules.perception_verbs:
            _raise_perceived_subject(node)
    (root,) = anchor.children
    root.detach()
    return root


def _get_depth(node: Node) -> int:
    return _get_depth(node.parent) + 1 if node.parent else 0


def _merge_tokens(words: list[Node]) -> None:
    """Make one node of a hyphenated word, and of a number with "o'clock"."""
    groups = [[words[0]]]
    for previous, word in itertools.pairwise(words):
        has_hyphen = "-" in (previous.form, word.form)
        if (has_hyphen and previous.word.end == word.word.start) or word.form == "o'clock":
            groups[-1].append(word)
        else:
            groups.append([word])
    for group in groups:
        if len(group) == 1:
            continue
        head, last = min(group, key=_get_depth), group[-1]
        for word in group:
            for child in [child for child in word.children if child not in group]:
                child.attach_to(head)
            if word is not head:
                word.detach()
        separator = " " if last.form == "o'clock" else ""
        prefix = "".join(word.text for word in group[:-1]) + separator
        head.text, head.lemma = prefix + last.text, prefix.lower() + last.lemma
        head.form = head.text.lower()
        if separator or (head.text.isupper() and head.rule != "adjective"):
            head.tag = "PROPN"
        elif last.form.endswith("ed") and (head.rule == "adjective" or head.get_children("copula")):
            head.tag, head.lemma = "ADJ", head.form


def _attach_quantifier(words: list[Node], offset: int, rules: SemanticRules) -> int:
    """Attach the quantifier at `words[offset]`, if there is one, and return its word count."""
    first = words[offset]
    if first.form not in rules.quantifier_words and not _is_numeral(first):
        return 0
    for length in range(min(_MAX_QUANTIFIER_WORDS, len(words) - offset - 1), 0, -1):
        span, pattern, number = words[offset : offset + length], list[str](), 0
        for is_number, run in itertools.groupby(span, _is_numeral):
            forms = [word.form for word in run]
            value = parse_integer(" ".join(forms)) if is_number else None
            pattern += forms if value is None else ["N"]
            number = number if value is None else value
        name = rules.quantifiers.get(" ".join(pattern))
        if name and (noun := _find_quantified_noun(span, words[offset + length :], name)):
            if noun.quantifier:
                return 0
            top = min(span, key=_get_depth)
            if _get_depth(top) < _get_depth(noun) and top in _get_ancestors(noun):
                top.replace_with(noun)
            for word in span:
                for child in [child for child in word.children if child not in span]:
                    child.attach_to(noun)
                word.attach_to(noun, "quantifier")
            if (following := words[offset + length]).form == "of":
                following.attach_to(noun, "quantifier")
            noun.quantifier = name, number
            if first.form == "at" and noun.lemma not in rules.units:
                _restore_core_argument(noun)
            return length
    return 0


def _restore_core_argument(noun: Node) -> None:
    """Undo the analysis of "at most two students" as a prepositional phrase."""
    verb = noun.parent
    if noun.rule != "oblique" or noun.get_children("marker") or not verb or verb.tag != "VERB":
        return
    if noun.index < verb.index and not verb.get_children("subject"):
        noun.rule = "subject"
    elif noun.index > verb.index and not verb.get_children("argument"):
        noun.rule, noun.predicate = "argument", "Patient"


def _is_numeral(word: Node) -> bool:
    return word.tag == "NUM" or word.form == "zero"


def _get_ancestors(node: Node) -> list[Node]:
    return [node.parent, *_get_ancestors(node.parent)] if node.parent else []


def _find_quantified_noun(span: list[Node], following: list[Node], name: str) -> Node | None:
    if following[0].form == "of":  # A partitive: "most of the reports".
        noun = following[0].parent
        is_partitive = noun and noun.parent in span and noun.tag in ("NOUN", "PROPN")
        return noun if is_partitive and (name == "many" or (noun and noun.is_plural())) else None
    if name == "most" and span[0].index == 1 and span[0].parent is following[0]:
        noun = following[0].parent  # "Most tall students" is often parsed like a superlative.
        if following[0].rule == "adjective" and noun and noun.is_plural():
            return noun
    if span[-1].rule in ("adverb", "coordinator") and span[-1].tag != "NUM":
        return None  # "A more important customer", "both John and Mary".
    heads = {word.parent for word in span}
    for index, noun in enumerate(following):
        if noun in heads:
            is_noun = noun.tag in ("NOUN", "PROPN") or (noun.tag == "ADJ" and noun.text.istitle())
            is_contiguous = all(noun in _get_ancestors(word) for word in following[:index])
            is_counted = span[-1].relation != "compound" or not span[-1].form.isdecimal()
            return noun if is_noun and is_contiguous and is_counted else None
    return None


def is_comparative(node: Node) -> bool:
    """Return whether `node` is an adjective in the comparative, or after "more", "less" or "as"."""
    if any(child.form in ("more", "less", "as") for child in node.get_children("adverb")):
        return True
    return node.form != node.lemma and node.form.endswith(("er", "worse"))


def _attach_marked_phrase(phrase: Node, words: list[Node], rules: SemanticRules) -> bool:
    """Attach a standard of comparison or an exception, if exactly one word licenses it."""
    marker = phrase.get_marker_text()
    if marker not in EXCEPTIVES and marker not in ("than", "as"):
        return False
    subtree = phrase.get_subtree()
    preceding = [word for word in words if word.index < subtree[0].index]
    if marker in EXCEPTIVES:
        rule, universals = "exception", rules.every | rules.none
        licensors = [
            word
            for word in preceding
            if (word.quantifier or ("",))[0] in ("every", "none")
            or word.find_children("determiner", universals)
            or (word.lemma in universals and word.tag == "PRON" and word.rule != "quantifier")
        ]
    else:
        rule = "standard"
        licensors = [
            word
            for word in preceding
            if (word.quantifier or ("",))[0] in COMPARATIVE_QUANTIFIERS
            or (word.tag == "ADJ" and word.rule != "quantifier" and is_comparative(word))
        ]
    if len(licensors) == 1 and phrase not in _get_ancestors(licensors[0]):
        verb = next((word for word in words if word.index > subtree[-1].index), None)
        if marker == "than" and verb and _lacks_subject(verb) and not phrase.is_clause():
            phrase.get_children("marker")[0].attach_to(verb)  # "More orders than APCOM lost."
            phrase.attach_to(verb, "subject")
            phrase = verb
        phrase.attach_to(licensors[0], rule)
        return True
    return False


def _lacks_subject(verb: Node) -> bool:
    return verb.tag == "VERB" and verb.rule in ("adverbial", "attribute") and not verb.children


def _attach_preconjunction(node: Node) -> None:
    """Move the "neither" of a coordinated subject from the verb to that subject."""
    for subject in node.parent.get_children("subject") if node.parent else ():
        if node.index < subject.index and subject.get_children("conjunct"):
            node.attach_to(subject)


def _attach_floating_quantifier(node: Node) -> None:
    """Read "the guests all left" as "all the guests left"."""
    predicate = node.parent
    if not predicate or node.index > predicate.index:
        return
    for subject in predicate.get_children("subject"):
        if subject.get_children("conjunct"):
            node.attach_to(subject, "quantifier")
        elif subject.tag in NOMINAL_TAGS - {"PRON"} and not subject.quantifier:
            node.attach_to(subject, "quantifier")
            subject.quantifier = "both" if node.form == "both" else "every", 0


def _attach_causative_participle(verb: Node) -> None:
    """Make the participle of "get the results published" a complement of the verb."""
    for noun in verb.get_children("argument"):
        for participle in noun.get_children("attribute"):
            if get_inflection(participle) == "ed" and not participle.get_children("argument"):
                participle.attach_to(verb, "controlled")


def _raise_perceived_subject(verb: Node) -> None:
    """Make "Mary" the object in "saw Mary leave", if the parser made it a subject."""
    for clause in verb.get_children("complement", "controlled"):
        subjects = clause.get_children("subject")
        is_bare = clause.tag == "VERB" and not clause.get_children("auxiliary", "marker")
        if not (is_bare and len(subjects) == 1) or verb.get_children("argument"):
            continue
        inflection = get_inflection(clause)
        if inflection == "ing" or (inflection == "base" and not subjects[0].is_plural()):
            clause.rule, subjects[0].predicate = "controlled", "Patient"
            subjects[0].attach_to(verb, "argument")
