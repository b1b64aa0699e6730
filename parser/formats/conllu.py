"""CoNLL-U output: the input's rows, with the predicted columns replaced."""

import numpy as np

from parser.corpus.annotations import Annotations
from parser.corpus.columns import count_bytes, write_value
from parser.corpus.comments import Comments
from parser.corpus.scan import (
    BREAK,
    DEPS,
    EMPTY_NODE,
    END,
    ID,
    LEMMA,
    MISC,
    MULTIWORD,
    NEWLINE,
    WORD,
    LineIndex,
)
from parser.formats.base import ParsedChunk, write_pieces
from parser.formats.token_ranges import add_token_ranges
from parser.kernels.arrays import UInt8Array
from parser.kernels.jit import inlined, kernel
from parser.kernels.string_array import StringArray, copy_bytes, write_byte

write_chunks = write_pieces

_UNUSED = StringArray.from_strings([])


def render_chunk(chunk: ParsedChunk) -> bytes:
    return b"".join(
        [
            format_conllu(part, _add_document_comments(chunk, part), chunk.has_token_ranges)
            for part in chunk.parts
        ]
    )


def format_conllu(
    annotations: Annotations, comments: Comments | None = None, has_token_ranges: bool = False
) -> bytes:
    """Serialize `annotations`, with `comments` instead of its own if they are given."""
    batch, comments = annotations.batch, comments or annotations.get_comments()
    predicted = [annotations.get_predicted_column(column) for column in range(LEMMA, END)]
    multiword_misc = _UNUSED
    if has_token_ranges:
        predicted[-1], multiword_misc = add_token_ranges(annotations)
    mask = sum(1 << column for column, values in enumerate(predicted, LEMMA) if values)
    columns = tuple(values or _UNUSED for values in predicted)
    size = batch.byte_count + comments.lines.size + count_bytes(*filter(None, predicted))
    out = np.empty(size + count_bytes(comments.lines, multiword_misc), np.uint8)
    keeps_empty_nodes = (
        predicted[DEPS - LEMMA] is None
    )  # They belong to the input's enhanced graph.
    size = _write_rows(
        batch.data, batch.index, comments, columns, mask, multiword_misc, keeps_empty_nodes, out
    )
    return out[:size].tobytes()


def _add_document_comments(chunk: ParsedChunk, part: Annotations) -> Comments:
    comments = part.get_comments()
    if chunk.records is None:
        is_first = chunk.is_file_start and part is chunk.parts[0] and part.batch.sentence_count
        if not (chunk.needs_document_id and is_first and part.batch.is_from_text):
            return comments
        groups = comments.to_lists()
        groups[0].insert(0, f"# newdoc id = {' '.join(chunk.file_name.split())}")
        return Comments.from_lists(groups)
    groups, last_sentence = comments.to_lists(), max(part.batch.sentence_count - 1, 0)
    headers: dict[int, list[str]] = {}
    for sentence, record, is_empty in chunk.iterate_new_records(part):
        # A sentence must have words, so an empty record's comment goes on an adjacent sentence.
        lines = headers.setdefault(min(sentence, last_sentence), [])
        if is_empty:
            lines.append(
                f"# empty_record_{chunk.id_prefix}{record.line} = {record.format_fields()}"
            )
        else:
            lines.append(f"# newdoc id = {chunk.get_record_id(record)}")
            lines.append(f"# fields = {record.format_fields()}")
    for sentence, lines in headers.items():
        groups[sentence][:0] = lines
    return Comments.from_lists(groups)


@inlined
def _write_lines(lines: StringArray, start: int, end: int, out: UInt8Array, offset: int) -> int:
    for line in range(start, end):
        offset = write_byte(NEWLINE, out, write_value(lines, line, out, offset))
    return offset


@kernel
def _write_rows(
    data: UInt8Array,
    index: LineIndex,
    comments: Comments,
    columns: tuple[StringArray, ...],
    column_mask: int,
    multiword_misc: StringArray,
    keeps_empty_nodes: bool,
    out: UInt8Array,
) -> int:
    """`columns` has LEMMA to MISC. Those with a bit in `column_mask` replace the input's."""
    offset = word = multiword = sentence = comment = 0
    for line in range(len(index.line_types)):
        line_type, bounds = index.line_types[line], index.bounds[line]
        if line_type == BREAK:
            offset, sentence = write_byte(NEWLINE, out, offset), sentence + 1
        if line_type < WORD or (line_type == EMPTY_NODE and not keeps_empty_nodes):
            continue
        offset = _write_lines(comments.lines, comment, comments.offsets[sentence + 1], out, offset)
        comment, start = comments.offsets[sentence + 1], bounds[ID]
        if line_type == WORD:
            for column in range(LEMMA, END):
                if column_mask >> column & 1:
                    offset = copy_bytes(data, start, bounds[column], out, offset)
                    offset = write_value(columns[column - LEMMA], word, out, offset)
                    start = bounds[column + 1] - 1
            word += 1
        elif line_type == MULTIWORD and len(multiword_misc.starts):
            offset = copy_bytes(data, start, bounds[MISC], out, offset)
            offset = write_value(multiword_misc, multiword, out, offset)
            start, multiword = bounds[END] - 1, multiword + 1
        offset = write_byte(NEWLINE, out, copy_bytes(data, start, bounds[END] - 1, out, offset))
    return _write_lines(comments.lines, comment, len(comments.lines.starts), out, offset)
