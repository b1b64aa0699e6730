"""Resolves verb phrase ellipsis, gapping, fragments and "one" by copying their antecedents.

An antecedent with a pronoun is not copied, because "so did Jones" then has two readings.
"""

from parser.semantics.nodes import Node
from parser.semantics.rules import SemanticRules
from parser.semantics.translation.anaphora import is_anaphor
from parser.semantics.verb_groups import find_negations, is_verb

_CLAUSE_RULES = frozenset(["conjunct", "adverbial", "relative"])
_PRO_VERBS = frozenset(["do", "have"])
_ADDITIVES = frozenset(["too", "so", "also", "either"])


def is_elliptical(root: Node) -> bool:
    """Return whether resolving the sentence needs the previous one."""
    return _is_elided(root) or _is_fragment(root) or bool(_find_one(root))


def resolve_ellipsis(root: Node, previous: Node | None, rules: SemanticRules) -> Node:
    """Rewrite the tree in place, and return its root. `previous` is the previous sentence's."""
    if previous and _is_fragment(root) and _is_simple_statement(previous, rules):
        verb = _copy_tree(previous, previous.children, 0)
        root.attach_to(verb, "oblique")
        return verb
    for node in root.get_subtree():
        antecedent = (
            _find_antecedent(node, previous)
            if node.rule in _CLAUSE_RULES or not node.parent
            else None
        )
        if not antecedent or not is_verb(antecedent):
            continue
        if _is_elided(node):
            resolved = _resolve_verb_phrase(node, antecedent, rules)
            root = resolved if resolved and node is root else root
        elif one := _find_one(node):
            _resolve_one(one, node, antecedent, rules)
        elif node.rule == "conjunct" and not node.is_clause():
            _resolve_gapping(node, antecedent, rules)
    return root


def _is_elided(node: Node) -> bool:
    if not (node.tag == "AUX" or (node.tag == "VERB" and node.lemma in _PRO_VERBS)):
        return False
    objects = node.get_children("argument", "complement", "controlled", "expletive", "name")
    has_object = any(child.index > node.index for child in objects)
    return bool(node.get_children("subject")) and not has_object


def _is_fragment(node: Node) -> bool:
    return bool(node.get_children("marker")) and not node.is_clause()


def _is_simple_statement(node: Node, rules: SemanticRules) -> bool:
    """Return whether a following prepositional phrase can only describe the event of `node`."""
    words = node.get_subtree()
    has_operator = any(
        word.quantifier or word.lemma in rules.none or "?" in word.form for word in words
    )
    embeds = node.get_children("complement", "controlled", "conjunct", "adverbial", "adverb")
    return is_verb(node) and not has_operator and not embeds


def _find_one(verb: Node) -> Node | None:
    objects = verb.find_children("argument", ["one"])
    return next(
        (one for one in objects if not one.get_children("oblique") and not one.quantifier), None
    )


def _find_antecedent(node: Node, previous: Node | None) -> Node | None:
    if node.parent is None:
        conditions = [
            clause for clause in node.get_children("adverbial") if clause.index < node.index
        ]
        return conditions[0] if conditions else previous
    return node.parent.parent if node.rule == "relative" else node.parent


def _copy_tree(head: Node, children: list[Node], index: float) -> Node:
    """Return a deep copy of `head` with `children`, whose words directly follow `index`."""

    def copy_node(node: Node, dependents: list[Node]) -> Node:
        copy = node.copy_with([copy_node(child, child.children) for child in dependents])
        for child in copy.children:
            child.parent = copy
        return copy

    copy = copy_node(head, [child for child in children if child.rule != "punctuation"])
    copy.parent, words = None, copy.get_subtree()
    for offset, word in enumerate(words, 1):
        word.index = index + offset / (len(words) + 1)
    return copy


def _get_verb_phrase(antecedent: Node, site: Node, rules: SemanticRules) -> list[Node] | None:
    """Return the dependents of `antecedent` to copy to `site`, or None if that is ambiguous."""
    negations = find_negations(antecedent, rules)
    children = [
        child
        for child in antecedent.children
        if child.rule not in ("subject", "auxiliary", "marker", "coordinator", "punctuation")
        and child not in negations
        and child.lemma not in _ADDITIVES
        and site not in child.get_subtree()
    ]
    has_anaphor = any(is_anaphor(word) for child in children for word in child.get_subtree())
    is_complex = any(
        child.rule in ("conjunct", "adverbial", "expletive") or child.index < antecedent.index
        for child in children
    )
    return None if has_anaphor or is_complex else children


def _override_obliques(children: list[Node], obliques: list[Node]) -> list[Node] | None:
    """Remove the phrases that contrast with `obliques`. Return None if that is ambiguous."""
    markers = {oblique.get_marker_text() for oblique in obliques}
    existing = [child.get_marker_text() for child in children if child.rule == "oblique"]
    if len(existing) != len(set(existing)):
        return None
    if not markers <= set(existing) and set(existing) - markers - {"to"}:
        return None  # "Yesterday" may or may not replace "on Monday".
    return [
        child
        for child in children
        if child.rule != "oblique" or child.get_marker_text() not in markers
    ]


def _resolve_verb_phrase(site: Node, antecedent: Node, rules: SemanticRules) -> Node | None:
    auxiliaries = antecedent.get_children("auxiliary")
    expected = auxiliaries[0].lemma if auxiliaries else "do"
    if site.lemma != expected or (site.get_children("marker") and site.rule != "adverbial"):
        return None
    additives = site.find_children("adverb", _ADDITIVES)
    negations = find_negations(site, rules)
    if len(site.get_children("adverb")) > len(
        additives + negations + site.find_children("adverb", ["then"])
    ):
        return None
    if antecedent.get_children("complement", "controlled") and not (additives or negations):
        return None  # "John needed to leave, and Bill did."
    children = _get_verb_phrase(antecedent, site, rules)
    if children is not None:
        children = _override_obliques(children, site.get_children("oblique"))
    if children is None:
        return None
    if site.rule == "relative" and not _restore_gap(site):
        return None
    last_index = max(word.index for word in [site, *site.get_children("subject"), *negations])
    verb = _copy_tree(antecedent, children + auxiliaries[1:], last_index)
    site.replace_with(verb)
    for child in list(site.children):
        child.attach_to(verb)
        if child.lemma == "so":
            child.lemma = "too"
    site.attach_to(verb, "auxiliary")
    site.predicate = auxiliaries[0].predicate if auxiliaries else site.predicate
    return verb


def _restore_gap(site: Node) -> bool:
    """In "spoke to everyone that John did", give "that" the role of "everyone"."""
    noun, pronouns = site.parent, site.get_children("argument")
    if not noun or noun.rule not in ("argument", "oblique") or len(pronouns) != 1:
        return bool(noun and noun.rule == "argument" and not pronouns)
    pronouns[0].rule, pronouns[0].predicate = noun.rule, noun.predicate
    for marker in noun.get_children("marker"):
        _copy_tree(marker, marker.children, pronouns[0].index).attach_to(pronouns[0])
    return True


def _resolve_gapping(remnant: Node, antecedent: Node, rules: SemanticRules) -> None:
    """Complete "John went to Paris by car, and Bill by train"."""
    phrases = [
        word
        for word in remnant.get_subtree()
        if word.index > remnant.index and word.get_children("marker") and word.rule != "possessor"
    ]
    children = _get_verb_phrase(antecedent, remnant, rules)
    if (
        remnant.get_children("marker")
        or not phrases
        or not children
        or find_negations(antecedent, rules)
    ):
        return
    markers = {child.get_marker_text() for child in children}
    if any(child.rule != "oblique" for child in children):
        return  # The remnant could replace the object.
    if any(phrase.get_marker_text() not in markers for phrase in phrases):
        return
    if (children := _override_obliques(children, phrases)) is None:
        return
    verb = _copy_tree(antecedent, children + antecedent.get_children("auxiliary"), remnant.index)
    remnant.replace_with(verb)
    for child in remnant.get_children("coordinator", "punctuation"):
        child.attach_to(verb)
    for phrase in phrases:
        phrase.attach_to(verb, "oblique")
    remnant.attach_to(verb, "subject")


def _resolve_one(one: Node, verb: Node, antecedent: Node, rules: SemanticRules) -> None:
    """Give "one" the noun that is the object of the same verb in `antecedent`."""
    nouns = [noun for noun in antecedent.get_children("argument") if noun.tag == "NOUN"]
    if verb.lemma != antecedent.lemma or len(nouns) != 1:
        return
    modifiers = nouns[0].get_children("adjective", "compound", "oblique", "relative", "attribute")
    is_positive = _is_simple_statement(
        verb.copy_without(verb.find_children("adverb", _ADDITIVES)), rules
    )
    # "One" may or may not include the modifiers, so omit them only where that weakens the claim.
    if modifiers and not (is_positive and verb.rule != "adverbial"):
        return
    if any(word.rule != "adjective" or word.lemma in rules.privatives for word in modifiers):
        return
    one.lemma, one.tag = nouns[0].lemma, "NOUN"
    one.form = f"{one.lemma}s" if one.is_plural() else one.lemma
