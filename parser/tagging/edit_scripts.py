"""Edit scripts, which turn a form into its lemma. Letter case is handled separately."""

import difflib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from parser.engine.weights import InvalidModelError
from parser.kernels.arrays import Int32Array, RecordArray, UInt8Array
from parser.kernels.jit import inlined
from parser.kernels.string_array import StringArray, copy_bytes

_MAX_FORM_LENGTH = 100  # Bounds the quadratic time of `find_longest_match`.
_OLD_PREFIX, _NEW_PREFIX, _OLD_SUFFIX, _NEW_SUFFIX, _AFFIX_COUNT = range(5)
_NO_BYTE = -1
_SCRIPT_RECORD = np.dtype(
    [
        ("prefix_length", np.int32),  # Of `old_prefix`, in characters.
        ("suffix_length", np.int32),
        ("separator", np.int32),
    ]
)


class EditScript(NamedTuple):
    """Replaces both ends of a lower-case form. The default is the identity."""

    old_prefix: str = ""
    new_prefix: str = ""
    old_suffix: str = ""
    new_suffix: str = ""
    separator: str = ""  # An ASCII character to delete throughout, as the comma of "10,000".


class ScriptTable(NamedTuple):
    records: RecordArray
    affixes: StringArray  # _AFFIX_COUNT for each script.
    # Forms that end in byte b can match `ids[id_offsets[b]:id_offsets[b + 1]]`, in ascending order.
    ids: Int32Array
    id_offsets: Int32Array


def create_script_table(scripts: Sequence[EditScript]) -> ScriptTable:
    if any(len(script.separator.encode()) > 1 for script in scripts):
        raise InvalidModelError("an edit script's separator is not one ASCII character")
    records = [
        (
            len(script.old_prefix),
            len(script.old_suffix),
            ord(script.separator) if script.separator else _NO_BYTE,
        )
        for script in scripts
    ]
    affixes = (affix for script in scripts for affix in script[:_AFFIX_COUNT])
    last_bytes = np.array([(*script.old_suffix.encode()[-1:], _NO_BYTE)[0] for script in scripts])
    can_match = (last_bytes == np.arange(256)[:, None]) | (last_bytes == _NO_BYTE)
    return ScriptTable(
        np.array(records, _SCRIPT_RECORD),
        StringArray.from_strings(affixes),
        can_match.nonzero()[1].astype(np.int32),
        np.cumulative_sum(can_match.sum(axis=1), dtype=np.int32, include_initial=True),
    )


def find_edit_script(form: str, lemma: str) -> EditScript | None:
    """Return the script that keeps the longest common substring, or None if there is none."""
    if form == lemma:
        return EditScript()
    if max(len(form), len(lemma)) > _MAX_FORM_LENGTH:
        return None
    for separator in set(form) - set(lemma):
        if separator.isascii() and not separator.isalnum() and form.replace(separator, "") == lemma:
            return EditScript(separator=separator)
    start, lemma_start, size = difflib.SequenceMatcher(None, form, lemma).find_longest_match()
    if not size:
        return None
    suffixes = form[start + size :], lemma[lemma_start + size :]
    return EditScript(form[:start], lemma[:lemma_start], *suffixes)


@inlined
def _get_affix_size(scripts: ScriptTable, script: int, affix: int) -> int:
    index = _AFFIX_COUNT * script + affix
    return int(scripts.affixes.ends[index] - scripts.affixes.starts[index])


@inlined
def _has_affix(scripts: ScriptTable, script: int, affix: int, form: UInt8Array, start: int) -> bool:
    affix_start = scripts.affixes.starts[_AFFIX_COUNT * script + affix]
    for offset in range(_get_affix_size(scripts, script, affix)):
        if form[start + offset] != scripts.affixes.data[affix_start + offset]:
            return False
    return True


@inlined
def _write_affix(scripts: ScriptTable, script: int, affix: int, out: UInt8Array, end: int) -> int:
    affixes, index = scripts.affixes, _AFFIX_COUNT * script + affix
    return copy_bytes(affixes.data, affixes.starts[index], affixes.ends[index], out, end)


@inlined
def has_new_suffix(scripts: ScriptTable, script: int) -> bool:
    return _get_affix_size(scripts, script, _NEW_SUFFIX) > 0


@inlined
def may_have_separator(form: UInt8Array, size: int) -> bool:
    """Return False if the lower-case `form[:size]` has only ASCII letters and non-ASCII bytes."""
    has_other_byte = False
    for offset in range(size):
        has_other_byte |= (form[offset] < 0x80) & ((form[offset] < 0x61) | (form[offset] > 0x7A))
    return has_other_byte


@inlined
def is_applicable(
    scripts: ScriptTable, script: int, form: UInt8Array, size: int, may_separate: bool
) -> bool:
    """Whether the lower-case `form[:size]` has the script's old affixes around a non-empty stem."""
    record = scripts.records[script]
    stem_start = _get_affix_size(scripts, script, _OLD_PREFIX)
    stem_end = size - _get_affix_size(scripts, script, _OLD_SUFFIX)
    if record.separator != _NO_BYTE:
        if not may_separate:
            return False
        separator_count = 0
        for offset in range(stem_start, stem_end):
            separator_count += form[offset] == record.separator
        if not 0 < separator_count < stem_end - stem_start:
            return False
    return (
        stem_start < stem_end
        and _has_affix(scripts, script, _OLD_SUFFIX, form, stem_end)
        and _has_affix(scripts, script, _OLD_PREFIX, form, 0)
    )


@inlined
def apply_script(
    scripts: ScriptTable, script: int, data: UInt8Array, start: int, end: int, out: UInt8Array
) -> int:
    """Edit the form `data[start:end]`, of any case, into `out`. Return the result's size."""
    record = scripts.records[script]
    for _ in range(record.prefix_length):
        start = min(start + 1, end)
        while start < end and data[start] & 0xC0 == 0x80:  # A UTF-8 continuation byte.
            start += 1
    for _ in range(record.suffix_length):
        end = max(start, end - 1)
        while start < end and data[end] & 0xC0 == 0x80:
            end -= 1
    size = _write_affix(scripts, script, _NEW_PREFIX, out, 0)
    for offset in range(start, end):
        out[size] = data[offset]
        size += data[offset] != record.separator
    return _write_affix(scripts, script, _NEW_SUFFIX, out, size)
