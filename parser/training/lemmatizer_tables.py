"""Builds the lemmatizer's edit scripts, lookup table and evidence table."""

import functools
import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from parser.corpus.batch import Batch
from parser.corpus.scan import DEPREL, FEATS, FORM, HEAD, LEMMA, UPOS
from parser.kernels.arrays import Float64Array, Int32Array, WeightArray
from parser.kernels.casing import LOWER_CASE, SAME_CASE, TITLE_CASE
from parser.kernels.hash_table import ABSENT
from parser.kernels.unicode import normalize_strings
from parser.tagging.edit_scripts import EditScript, find_edit_script
from parser.tagging.lemma_tables import (
    CASE_COUNT,
    CONTEXT_OFFSETS,
    FIRST_RULE_ENTRY,
    FREQUENCY_CLASS_STRIDE,
    IS_LEXICON_LEMMA,
    IS_TREEBANK_LEMMA,
    LEXICON_QUALIFIER,
    TEXT_QUALIFIER,
    compute_keys,
    create_tag_keys,
    export_table,
)
from parser.tagging.tagger import TagSet
from parser.training.lemmatizer_context import (
    MIN_ALTERNATIVE_COUNT,
    ContextExamples,
    fit_context_rule,
    get_context_tags,
)
from parser.training.lemmatizer_evidence import LexiconEntry, change_case

_MIN_SCRIPT_LEMMAS = 2  # A script that only one lemma needs would emit that lemma's characters.
_MIN_PRODUCTIVE_COUNT = 5  # The word types that a script needs before it labels plain text.
_MAX_FREQUENCY_CLASS_GAP = 2
_NONSTANDARD_FEATURES = ("Typo=Yes", "Abbr=Yes", "Style=")

type Key = tuple[str, int]  # A string and its qualifier, or its group.


class LemmaExample(NamedTuple):
    form: str
    lemma: str
    tag: int
    group: int
    is_standard: bool  # False for a typo, an abbreviation or an expressive spelling.


def read_examples(batch: Batch, tags: TagSet) -> dict[int, LemmaExample]:
    """Return, by index, the words that have a known tag and a lemma of their own."""
    tag_ids = tags.find_ids(batch)
    # The first part of a wrongly split word has the lemma of all the parts together.
    is_continuation = np.array([name == "goeswith" for name in batch.get_column(DEPREL).to_list()])
    heads = batch.get_column(HEAD).parse_integers() + np.repeat(batch.offsets[:-1], batch.lengths)
    is_usable = (tag_ids != ABSENT) & ~is_continuation
    is_usable[heads[is_continuation] - 1] = False
    forms = normalize_strings(batch.get_column(FORM)).to_list()
    lemmas, features = batch.get_column(LEMMA).to_list(), batch.get_column(FEATS).to_list()
    is_standard = {
        value: not any(name in value for name in _NONSTANDARD_FEATURES) for value in set(features)
    }
    groups = tags.groups.tolist()
    return {
        word: LemmaExample(forms[word], lemmas[word], tag, groups[tag], is_standard[features[word]])
        for word, tag in enumerate(tag_ids.tolist())
        if is_usable[word] and (lemmas[word] != "_" or forms[word] == "_")
    }


class EntryEncoder:
    """Expresses lemmas as entries, and collects the literal lemmas that those need."""

    def __init__(
        self,
        scripts: list[EditScript],
        literals: list[str],
        example_counts: Counter[LemmaExample],
        min_count: int,
    ) -> None:
        self.scripts, self.literals, self._min_count = scripts, literals, min_count
        self._script_ids = {script: index for index, script in enumerate(scripts)}
        self._literal_ids = {lemma: index for index, lemma in enumerate(literals)}
        self._lemma_counts = Counter(example.lemma for example in example_counts.elements())

    def encode_literal(self, lemma: str) -> int:
        if lemma not in self._literal_ids:
            self._literal_ids[lemma] = len(self.literals)
            self.literals.append(lemma)
        return CASE_COUNT * (len(self.scripts) + self._literal_ids[lemma]) + SAME_CASE

    def encode_lemma(self, form: str, lemma: str, is_public: bool = False) -> int:
        """Return ABSENT if no script produces `lemma`, and it is neither public nor frequent."""
        script = find_edit_script(change_case(form), change_case(lemma))
        if script is not None and script in self._script_ids:
            edited = edit_form(script, form)
            for case in SAME_CASE, LOWER_CASE, TITLE_CASE:
                if change_case(edited, case) == lemma:
                    return CASE_COUNT * self._script_ids[script] + case
        if is_public or self._lemma_counts[lemma] >= self._min_count:
            return self.encode_literal(lemma)
        return ABSENT


class TableBuilder:
    """Holds what is learned by counting. Only scripts and literal lemmas are saved as text."""

    def __init__(
        self,
        batch: Batch,
        tags: TagSet,
        lexicon: Sequence[LexiconEntry],
        text_evidence: dict[str, int],
        max_script_count: int,
        min_count: int,
    ) -> None:
        self._batch, self._tags, self._min_count = batch, tags, min_count
        self._text_evidence = text_evidence
        self._examples = read_examples(batch, tags)
        self.example_counts = Counter(self._examples.values())
        self.forms_by_lemma: defaultdict[Key, set[str]] = defaultdict(set)
        """Lower-cased, with the lemma's group."""
        for form, lemma, _, group, is_standard in self.example_counts:
            if is_standard:
                self.forms_by_lemma[change_case(lemma), group].add(change_case(form))
        self._lexicon_lemmas: set[Key] = set()
        self._lexicon_forms: defaultdict[Key, list[str]] = defaultdict(list)
        self._index_lexicon(lexicon)
        self.encoder = EntryEncoder(
            self._select_scripts(max_script_count), [], self.example_counts, min_count
        )
        self.context_entries: list[tuple[int, int]] = []
        self._context_weights: list[Float64Array] = []
        self._lookup: dict[Key, int] = {}
        self._add_treebank_entries()
        self._add_lexicon_entries()

    def export_weights(self) -> dict[str, WeightArray]:
        evidence = Counter({(word, TEXT_QUALIFIER): n for word, n in self._text_evidence.items()})
        for lemma, group in sorted(self._lexicon_lemmas):
            evidence[lemma, 1 + group] += IS_LEXICON_LEMMA
        for lemma, group in self.forms_by_lemma:
            evidence[lemma, 1 + group] += IS_TREEBANK_LEMMA
        shape = (-1, len(CONTEXT_OFFSETS), len(self._tags.groups) + 1)
        return {
            **_export_mapping("lookup", self._lookup, np.uint64, np.int32),
            **_export_mapping("evidence", evidence, np.uint32, np.int8),
            "tag_keys": create_tag_keys(self._tags.groups),
            "context_weights": np.array(self._context_weights, np.float16).reshape(shape),
        }

    def generate_inflected_examples(self) -> list[LemmaExample]:
        """Return plain-text words that frequent scripts map to exactly one lemma of the lexicon.

        They show many more stems than the treebank has. Each takes the tag of a treebank word
        with the same script.
        """
        tags_by_script = defaultdict(list)
        for form, lemma, tag, group, is_standard in self.example_counts:
            script = find_edit_script(form, lemma) if is_standard and form.islower() else None
            if script in self.encoder.scripts[1:] and (lemma, group) in self._lexicon_lemmas:
                tags_by_script[script, group].append(tag)
        excluded_forms = {lemma for lemma, _ in self._lexicon_lemmas}
        excluded_forms |= {change_case(example.form) for example in self.example_counts}
        lemmas_by_group = defaultdict(list)
        for lemma, group in sorted(self._lexicon_lemmas):
            lemmas_by_group[group].append(lemma)
        matches: defaultdict[Key, list[LemmaExample]] = defaultdict(list)
        for (script, group), tags in tags_by_script.items():
            if not script or script.separator or len(tags) < _MIN_PRODUCTIVE_COUNT:
                continue
            inverse = EditScript(
                script.new_prefix, script.old_prefix, script.new_suffix, script.old_suffix
            )
            for lemma, tag in zip(lemmas_by_group[group], itertools.cycle(tags), strict=False):
                if lemma.startswith(script.new_prefix) and lemma.endswith(script.new_suffix):
                    form = edit_form(inverse, lemma)
                    if form in self._text_evidence and form not in excluded_forms:
                        matches[form, group].append(LemmaExample(form, lemma, tag, group, True))
        for examples in matches.values():
            if len(examples) > 1:  # The lexicon has "lense", but it is too rare for "lenses".
                examples[:] = filter(self._is_lemma_frequent_enough, examples)
        return [examples[0] for examples in matches.values() if len(examples) == 1]

    def _is_lemma_frequent_enough(self, example: LemmaExample) -> bool:
        form_class, lemma_class = (
            self._text_evidence.get(word, 0) // FREQUENCY_CLASS_STRIDE for word in example[:2]
        )
        return form_class - lemma_class <= _MAX_FREQUENCY_CLASS_GAP

    def _index_lexicon(self, lexicon: Sequence[LexiconEntry]) -> None:
        # A group is an XPOS if the model's tags have no UPOS.
        upos_column = self._batch.get_column(UPOS).to_list()
        counts = Counter((item.group, upos_column[word]) for word, item in self._examples.items())
        upos_by_group = dict(pair for pair, _ in reversed(counts.most_common()))
        groups_by_upos = defaultdict(list)
        for group, upos in upos_by_group.items():
            groups_by_upos[upos].append(group)
        for form, lemma, upos in lexicon:
            lower_form, lower_lemma = change_case(form), change_case(lemma)
            for group in groups_by_upos[upos]:
                self._lexicon_lemmas.add((lower_lemma, group))
                if lower_form != lower_lemma:
                    self._lexicon_forms[lower_form, group].append(lower_lemma)

    def _select_scripts(self, max_count: int) -> list[EditScript]:
        """Return the identity, and then the scripts that the most lemmas need."""
        lemmas_by_script = defaultdict(set)
        for (lemma, _), forms in self.forms_by_lemma.items():
            for form in sorted(forms - {lemma}):
                if script := find_edit_script(form, lemma):
                    lemmas_by_script[script].add(lemma)
        counts = Counter({script: len(lemmas) for script, lemmas in lemmas_by_script.items()})
        ranked, min_count = (
            counts.most_common(max_count - 1),
            max(_MIN_SCRIPT_LEMMAS, self._min_count),
        )
        return [EditScript(), *(script for script, count in ranked if count >= min_count)]

    def _add_treebank_entries(self) -> None:
        by_tag: defaultdict[Key, Counter[str]] = defaultdict(Counter)
        by_group: defaultdict[Key, Counter[str]] = defaultdict(Counter)
        for (form, lemma, tag, group, is_standard), count in self.example_counts.items():
            is_lexicon_lemma = (change_case(form), group) in self._lexicon_lemmas
            if not is_standard and is_lexicon_lemma and change_case(form) != change_case(lemma):
                continue  # "loose" is usually not a typo for "lose".
            by_tag[form, tag][lemma] += count
            # The tag decides between "found" and "find", so such a form has no back-off.
            if not (is_lexicon_lemma and (change_case(form), group) in self._lexicon_forms):
                by_group[form, group][lemma] += count
        for (form, group), counts in by_group.items():
            self._lookup[form, 2 * group + 1] = self.encoder.encode_lemma(
                form, counts.most_common()[0][0]
            )
        for (form, tag), counts in by_tag.items():
            entry = self.encoder.encode_lemma(form, counts.most_common()[0][0])
            if (rule_entry := self._create_context_rule(form, tag, counts)) != ABSENT:
                entry = self._lookup[form.upper(), 2 * tag] = rule_entry
            if entry != self._lookup.get((form, 2 * int(self._tags.groups[tag]) + 1)):
                self._lookup.setdefault((form, 2 * tag), entry)
        self._lookup = {key: entry for key, entry in self._lookup.items() if entry != ABSENT}

    @functools.cached_property
    def _context_tags(self) -> Int32Array:
        tag_ids = self._tags.find_ids(self._batch)
        return get_context_tags(tag_ids, self._batch.offsets, len(self._tags.groups))

    def _create_context_rule(self, form: str, tag: int, lemma_counts: Counter[str]) -> int:
        """Return the entry of a rule that chooses between two frequent lemmas, or ABSENT."""
        min_count = max(MIN_ALTERNATIVE_COUNT, self._min_count)
        lemmas = [lemma for lemma, count in lemma_counts.most_common(2) if count >= min_count]
        if len(set(map(change_case, lemmas))) < 2:
            return ABSENT
        matches = {
            word: example
            for word, example in self._examples.items()
            if example.tag == tag and example.lemma in lemmas
        }
        examples = ContextExamples(
            self._context_tags[list(matches)],
            np.array([example.lemma == lemmas[1] for example in matches.values()]),
            np.array([example.form == form for example in matches.values()]),
        )
        if (weights := fit_context_rule(examples, len(self._tags.groups))) is None:
            return ABSENT
        default, alternative = map(self.encoder.encode_literal, lemmas)
        self.context_entries.append((default, alternative))
        self._context_weights.append(weights)
        return FIRST_RULE_ENTRY - (len(self.context_entries) - 1)

    def _add_lexicon_entries(self) -> None:
        for (form, group), lemmas in self._lexicon_forms.items():
            lemma = max(
                lemmas,
                key=lambda lemma: (
                    (lemma, group) in self.forms_by_lemma,
                    self._text_evidence.get(lemma, 0),
                ),
            )
            self._lookup[form, LEXICON_QUALIFIER + group] = self.encoder.encode_lemma(
                form, lemma, is_public=True
            )


def edit_form(script: EditScript, form: str) -> str:
    """The result of `apply_script`, for a form to which `script` is applicable."""
    stem = form[len(script.old_prefix) : len(form) - len(script.old_suffix)]
    return script.new_prefix + stem.replace(script.separator, "") + script.new_suffix


def _export_mapping(
    name: str,
    mapping: dict[Key, int],
    key_type: type[np.unsignedinteger],
    value_type: type[np.integer],
) -> dict[str, WeightArray]:
    return export_table(
        name, compute_keys(mapping), np.array(list(mapping.values()), value_type), key_type
    )
