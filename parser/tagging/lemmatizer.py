"""The lemmatizer: a lookup table for training words, and a ranking of candidates for the rest."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from parser.corpus.scan import UPOS
from parser.engine.embeddings import FeatureEmbeddings
from parser.engine.feature_hashing import extract_word_features
from parser.engine.feedforward import apply_activation
from parser.engine.precompute import ACTIVATIONS
from parser.engine.weights import Weights, select_prefix, validate_weights
from parser.errors import InputError
from parser.kernels.arrays import Float32Array, Int32Array, IntArray, UInt8Array
from parser.kernels.casing import SAME_CASE, write_cased
from parser.kernels.hash_table import ABSENT
from parser.kernels.jit import inlined, kernel
from parser.kernels.matmul import pad_last_axis
from parser.kernels.simd import VECTOR_WIDTH, load_vector, reduce_sum, store_vector
from parser.kernels.string_array import StringArray, hash_bytes, make_read_only
from parser.kernels.unicode import (
    UPPER,
    CharacterTables,
    get_char_class,
    get_character_tables,
    normalize_strings,
    read_character,
)
from parser.tagging.config import LemmatizerConfig
from parser.tagging.edit_scripts import has_new_suffix
from parser.tagging.lemma_candidates import (
    CLASS,
    ENDING_HASH_COUNT,
    EVIDENCE,
    EXTRA_CLASS_COUNT,
    FIRST_ENDING,
    OPERATION,
    SOURCE,
    SOURCE_COUNT,
    CandidateBuffers,
    allocate_buffers,
    find_candidates,
)
from parser.tagging.lemma_tables import (
    CASE_COUNT,
    CONTEXT_OFFSETS,
    EVIDENCE_CODE_COUNT,
    FIRST_RULE_ENTRY,
    LemmaTables,
    LemmatizerRules,
    SortedTable,
    apply_operation,
    compute_keys,
    export_table,
    find_entry,
    find_value,
    load_lemma_tables,
    load_table,
)
from parser.tagging.tagger import TagSet

type LemmaOverrides = Mapping[tuple[str, str | None], str]

_MAX_CASE_GROWTH = 2  # A change of case makes UTF-8 longer by less than this factor.


class _ContextRules(NamedTuple):
    """Linear classifiers that choose between two entries by the tags of nearby words."""

    entries: Int32Array  # [rules, 2]: the default, and the alternative for a positive score.
    weights: Float32Array  # [rules, offsets, tags + 1]; the last is for outside the sentence.


class _RankingNetwork(NamedTuple):
    """All of the network but its word embeddings."""

    activation: int
    tag_vectors: Float32Array  # [tags, hidden]
    classes: Float32Array  # [classes, cases, hidden]
    class_bias: Float32Array  # [classes, cases]
    evidence_weights: Float32Array  # [sources, evidence codes, cases]
    ending_weights: Float32Array  # By hash.


class Lemmatizer:
    """Predicts lemmas from forms and tags. Immutable, so threads can share it."""

    def __init__(
        self,
        config: LemmatizerConfig,
        rules: LemmatizerRules,
        weights: Weights,
        tags: TagSet,
        overrides: LemmaOverrides | None = None,
    ) -> None:
        """`overrides` maps (form, UPOS or None) to a lemma, and takes precedence over the model.

        A lower-case form in `overrides` also matches when capitalized or in upper case.
        """
        tables = load_lemma_tables(rules, weights, len(tags.groups))
        self._groups = tags.groups
        self._tables, self._overrides = _add_overrides(tables, overrides or {}, tags)
        literals = self._tables.literals
        script_sizes = [len((each.new_prefix + each.new_suffix).encode()) for each in rules.scripts]
        # By operation, the most bytes that it adds to a form.
        self._added_sizes = np.concatenate([script_sizes, literals.ends - literals.starts])
        self._max_added_size = int(self._added_sizes.max())
        tag_count, hidden_size = len(tags.groups), config.network.hidden
        class_count = len(rules.scripts) + EXTRA_CLASS_COUNT
        shapes = {
            "tag_vectors": (tag_count, hidden_size),
            "classes": (class_count, CASE_COUNT, hidden_size),
            "class_bias": (class_count, CASE_COUNT),
            "evidence_weights": (SOURCE_COUNT, EVIDENCE_CODE_COUNT, CASE_COUNT),
            "ending_weights": (ENDING_HASH_COUNT,),
            "context_weights": (len(rules.context_entries), len(CONTEXT_OFFSETS), tag_count + 1),
        }
        tag_vectors, classes, *linear_weights, context_weights = validate_weights(
            weights, shapes
        ).values()
        self._word_features = rules.word_features
        self._embeddings = FeatureEmbeddings(select_prefix(weights, "words"), hidden_size)
        self._network = _RankingNetwork(
            ACTIVATIONS.index(config.network.activation),
            pad_last_axis(tag_vectors),
            pad_last_axis(classes),
            *linear_weights,
        )
        context_entries = np.array(rules.context_entries, np.int32).reshape(-1, 2)
        self._context_rules = _ContextRules(context_entries, context_weights)

    def predict_lemmas(
        self, forms: StringArray, tags: Int32Array, sentence_offsets: IntArray
    ) -> StringArray:
        """`tags` has each word's index in the tag set."""
        forms, tables = normalize_strings(forms), self._tables
        entries, unknown_words = np.empty((2, forms.size), np.int32)
        unknown_count, added_size, max_form_size = _find_entries(
            tables,
            self._overrides,
            self._groups,
            self._added_sizes,
            self._context_rules,
            forms,
            tags,
            sentence_offsets,
            entries,
            unknown_words,
        )
        word_vectors = self._network.tag_vectors[:0]
        if unknown_count:
            unknown_forms = forms.take(unknown_words[:unknown_count])
            features = extract_word_features(unknown_forms, self._word_features)
            word_vectors = self._embeddings.embed_features(features)
        capacity = len(forms.data) + added_size + unknown_count * self._max_added_size
        data = np.empty(len(forms.data) + _MAX_CASE_GROWTH * capacity, np.uint8)
        data[: len(forms.data)] = forms.data
        starts, ends = np.empty((2, forms.size), np.int32)
        size = _write_lemmas(
            tables,
            get_character_tables(),
            self._network,
            forms,
            tags,
            entries,
            word_vectors,
            allocate_buffers(tables, _MAX_CASE_GROWTH * max_form_size + self._max_added_size + 1),
            StringArray(data, starts, ends),
        )
        return StringArray(make_read_only(data[:size]), starts, ends)


def _add_overrides(
    tables: LemmaTables, overrides: LemmaOverrides, tags: TagSet
) -> tuple[LemmaTables, SortedTable]:
    """Return `tables` with the overrides' lemmas as literals, and a table of their entries."""
    if "upos" not in tags.columns and any(upos for _, upos in overrides):
        raise InputError("a lemma override has a UPOS, but the model does not predict UPOS")
    upos_by_group = dict(zip(tags.groups.tolist(), tags.values[UPOS], strict=True))
    first_operation = len(tables.scripts.records) + tables.literals.size
    rows = []
    for operation, (form, upos) in enumerate(overrides, first_operation):
        for variant in {form, form.capitalize(), form.upper()} if form.islower() else {form}:
            precedence, entry = (variant != form, upos is None), CASE_COUNT * operation + SAME_CASE
            groups = [group for group, name in upos_by_group.items() if upos in (None, name)]
            rows += [(precedence, variant, group, entry) for group in groups]
    rows.sort()  # Of equal keys, a table keeps the first.
    if overrides:
        literals = StringArray.from_strings([*tables.literals.to_list(), *overrides.values()])
        tables = tables._replace(literals=literals)
    forms = normalize_strings(StringArray.from_strings(row[1] for row in rows)).to_list()
    keys = compute_keys([(form, row[2]) for form, row in zip(forms, rows, strict=True)])
    weights = export_table(
        "override", keys, np.array([row[3] for row in rows], np.int32), np.uint64
    )
    return tables, load_table("override", weights, range(1 << 31))


@inlined
def _apply_context_rule(
    rules: _ContextRules, rule: int, tags: Int32Array, word: int, start: int, end: int
) -> int:
    score, padding_tag = 0.0, rules.weights.shape[2] - 1
    for index in range(len(CONTEXT_OFFSETS)):
        neighbor = word + CONTEXT_OFFSETS[index]
        tag = tags[neighbor] if start <= neighbor < end else padding_tag
        score += rules.weights[rule, index, tag]
    return int(rules.entries[rule, int(score > 0)])


@kernel
def _find_entries(
    tables: LemmaTables,
    overrides: SortedTable,
    groups: IntArray,
    added_sizes: IntArray,
    rules: _ContextRules,
    forms: StringArray,
    tags: Int32Array,
    sentence_offsets: IntArray,
    entries: Int32Array,
    unknown_words: Int32Array,
) -> tuple[int, int, int]:
    """Return the count of unknown words, the bytes that entries add and the largest form size."""
    unknown_count = added_size = max_form_size = 0
    for sentence in range(len(sentence_offsets) - 1):
        start, end = sentence_offsets[sentence], sentence_offsets[sentence + 1]
        for word in range(start, end):
            form_hash, entry = hash_bytes(forms.data, forms.starts[word], forms.ends[word]), ABSENT
            max_form_size = max(max_form_size, forms.ends[word] - forms.starts[word])
            if len(overrides.keys) > 1:  # More than the sentinel.
                entry = find_value(overrides, form_hash, groups[tags[word]])
            if entry == ABSENT:
                entry = find_entry(tables, form_hash, tags[word])
            if entry <= FIRST_RULE_ENTRY:
                entry = _apply_context_rule(rules, FIRST_RULE_ENTRY - entry, tags, word, start, end)
            entries[word] = entry
            if entry == ABSENT:
                unknown_words[unknown_count] = word
                unknown_count += 1
            else:
                added_size += added_sizes[np.uint64(entry) // np.uint64(CASE_COUNT)]
    return unknown_count, added_size, max_form_size


@inlined
def _compute_hidden_layer(
    network: _RankingNetwork, tag: int, hidden: Float32Array, row: int
) -> None:
    """Replace the word vector `hidden[row]` by the hidden layer."""
    width = hidden.shape[1]
    for unit in range(0, width, VECTOR_WIDTH):
        sums = load_vector(hidden, row * width + unit) + load_vector(
            network.tag_vectors, tag * width + unit
        )
        store_vector(hidden, row * width + unit, apply_activation(network.activation, sums))


@inlined
def _select_entry(
    tables: LemmaTables,
    network: _RankingNetwork,
    hidden: Float32Array,
    row: int,
    candidates: Int32Array,
    candidate_count: int,
    has_lower_case_ending: bool,
) -> int:
    """Return the best candidate's entry, given the hidden layer `hidden[row]`."""
    best_entry, best_score, width = SAME_CASE, -np.inf, hidden.shape[1]
    for index in range(candidate_count):
        class_id, source = candidates[index, CLASS], candidates[index, SOURCE]
        operation = candidates[index, OPERATION]
        # Keeping the case of "CITIES" would give "CITy".
        would_mix_case = (
            not has_lower_case_ending
            and operation < len(tables.scripts.records)
            and has_new_suffix(tables.scripts, operation)
        )
        ending_score = 0.0
        for field in range(FIRST_ENDING, candidates.shape[1]):
            ending_score += network.ending_weights[candidates[index, field]]
        for case in range(CASE_COUNT):
            score = ending_score + network.class_bias[class_id, case]
            score += network.evidence_weights[source, candidates[index, EVIDENCE], case]
            for unit in range(0, width, VECTOR_WIDTH):
                weights = load_vector(
                    network.classes, (class_id * CASE_COUNT + case) * width + unit
                )
                score += reduce_sum(weights * load_vector(hidden, row * width + unit))
            if score > best_score and not (would_mix_case and case == SAME_CASE):
                best_entry, best_score = CASE_COUNT * operation + case, score
    return best_entry


@inlined
def _has_lower_case_ending(
    characters: CharacterTables, data: UInt8Array, start: int, end: int
) -> bool:
    last = end - 1
    while last > start and data[last] & 0xC0 == 0x80:  # A UTF-8 continuation byte.
        last -= 1
    return last < start or get_char_class(characters, read_character(data, last)[0]) != UPPER


@kernel
def _write_lemmas(
    tables: LemmaTables,
    characters: CharacterTables,
    network: _RankingNetwork,
    forms: StringArray,
    tags: Int32Array,
    entries: Int32Array,
    hidden: Float32Array,
    buffers: CandidateBuffers,
    out: StringArray,
) -> int:
    """`hidden` has each unknown word's vector, and `out.data` begins with `forms.data`.

    Return the number of bytes of `out.data` in use.
    """
    out_size, hidden_row = len(forms.data), 0
    for word in range(len(entries)):
        entry, start, end = entries[word], forms.starts[word], forms.ends[word]
        if entry == ABSENT:
            count = find_candidates(tables, characters, forms.data, start, end, tags[word], buffers)
            _compute_hidden_layer(network, tags[word], hidden, hidden_row)
            is_lower = _has_lower_case_ending(characters, forms.data, start, end)
            entry = _select_entry(
                tables, network, hidden, hidden_row, buffers.candidates, count, is_lower
            )
            hidden_row += 1
        if entry != SAME_CASE:  # Most words have the identity script, and need no copy.
            operation, case = divmod(entry, CASE_COUNT)
            size = apply_operation(tables, operation, forms.data, start, end, buffers.lemma)
            end = write_cased(characters, case, buffers.lemma, 0, size, out.data, out_size)
            start, out_size = out_size, end
        out.starts[word], out.ends[word] = start, end
    return out_size
