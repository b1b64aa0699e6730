"""Generates the candidate lemmas of a form, with the evidence for each."""

from typing import NamedTuple

import numpy as np

from parser.kernels.arrays import Int32Array, UInt8Array
from parser.kernels.casing import LOWER_CASE, write_cased
from parser.kernels.jit import inlined
from parser.kernels.string_array import hash_bytes, hash_combine
from parser.kernels.unicode import CharacterTables
from parser.tagging.edit_scripts import is_applicable, may_have_separator
from parser.tagging.lemma_tables import (
    CASE_COUNT,
    GROUP_KEY,
    IS_LEXICON_LEMMA,
    LEXICON_QUALIFIER,
    TEXT_QUALIFIER,
    LemmaTables,
    apply_operation,
    find_entry,
    find_value,
)

# A candidate's source: the form itself, another edit script, the entry of the lower-cased form,
# or the lexicon, which may also list the form as a lemma. The two kinds of entry are classes of
# the network, after the scripts.
IDENTITY, SCRIPT, LOWER_CASE_ENTRY, LEXICON_ENTRY, AMBIGUOUS_LEXICON_ENTRY, SOURCE_COUNT = range(6)
EXTRA_CLASS_COUNT = 2
# A candidate's fields. The last ENDING_COUNT hash the class with ever longer lemma endings.
CLASS, OPERATION, SOURCE, EVIDENCE, FIRST_ENDING = range(5)
ENDING_COUNT, ENDING_HASH_COUNT = 4, 1 << 16
_FIELD_COUNT = FIRST_ENDING + ENDING_COUNT
_SPACE_BYTE = ord(" ")


class CandidateBuffers(NamedTuple):
    """One thread's scratch space."""

    candidates: Int32Array  # [classes, _FIELD_COUNT]
    lower_form: UInt8Array
    lemma: UInt8Array


def allocate_buffers(tables: LemmaTables, max_lemma_size: int) -> CandidateBuffers:
    class_count = len(tables.scripts.records) + EXTRA_CLASS_COUNT
    return CandidateBuffers(
        np.empty((class_count, _FIELD_COUNT), np.int32),
        np.empty(max_lemma_size, np.uint8),
        np.empty(max_lemma_size, np.uint8),
    )


@inlined
def find_candidates(
    tables: LemmaTables,
    characters: CharacterTables,
    data: UInt8Array,
    start: int,
    end: int,
    tag: int,
    buffers: CandidateBuffers,
) -> int:
    """Fill `buffers.candidates` for the form `data[start:end]`, and return their count."""
    form, lemma, group = buffers.lower_form, buffers.lemma, tables.tag_keys[tag, GROUP_KEY]
    form_size = write_cased(characters, LOWER_CASE, data, start, end, form, 0)
    form_hash = hash_bytes(form, 0, form_size)
    script_count, candidate_count = len(tables.scripts.records), 0
    may_separate = may_have_separator(form, form_size)
    last_byte = form[form_size - 1] if form_size else 0
    ids_start, ids_end = (
        tables.scripts.id_offsets[last_byte],
        tables.scripts.id_offsets[last_byte + 1],
    )
    for index in range(ids_start, ids_end + EXTRA_CLASS_COUNT):
        class_id = tables.scripts.ids[index] if index < ids_end else script_count + index - ids_end
        if class_id < script_count:
            if not is_applicable(tables.scripts, class_id, form, form_size, may_separate):
                continue
            source, operation = min(class_id, SCRIPT), class_id
        elif class_id == script_count:
            if form_hash == hash_bytes(data, start, end):
                continue
            source, operation = LOWER_CASE_ENTRY, find_entry(tables, form_hash, tag) // CASE_COUNT
        else:
            entry = find_value(tables.lookup, form_hash, LEXICON_QUALIFIER + group)
            source, operation = LEXICON_ENTRY, entry // CASE_COUNT
            if candidate_count and buffers.candidates[0, EVIDENCE] & IS_LEXICON_LEMMA:
                source = AMBIGUOUS_LEXICON_ENTRY  # Candidate 0 is the form itself.
        if operation < 0:
            continue
        size = apply_operation(tables, operation, form, 0, form_size, lemma)
        if size == 0 or lemma[0] == _SPACE_BYTE or lemma[size - 1] == _SPACE_BYTE:
            continue
        lemma_hash = hash_bytes(lemma, 0, size)
        text_evidence = max(0, find_value(tables.evidence, lemma_hash, TEXT_QUALIFIER))
        lemma_evidence = max(0, find_value(tables.evidence, lemma_hash, 1 + group))
        buffers.candidates[candidate_count, CLASS] = class_id
        buffers.candidates[candidate_count, OPERATION] = operation
        buffers.candidates[candidate_count, SOURCE] = source
        buffers.candidates[candidate_count, EVIDENCE] = text_evidence | lemma_evidence
        ending_hash = hash_combine(np.uint64(group), class_id << 16)
        for field in range(FIRST_ENDING, _FIELD_COUNT):
            while size > 0:
                size -= 1
                ending_hash = hash_combine(ending_hash, lemma[size])
                if lemma[size] & 0xC0 != 0x80:  # Not a UTF-8 continuation byte.
                    break
            buffers.candidates[candidate_count, field] = ending_hash % np.uint64(ENDING_HASH_COUNT)
        candidate_count += 1
    return candidate_count
