"""What an output format is. Each format is a module of this package that matches the protocol."""

from collections.abc import Iterable, Iterator
from typing import IO, Any, NamedTuple, Protocol

from parser.corpus.annotations import Annotations
from parser.corpus.jsonl import Record


class ParsedChunk(NamedTuple):
    """The annotations of one chunk of one input file."""

    parts: list[Annotations]
    file_name: str
    id_prefix: str = ""  # Distinguishes this file's ids from those of other files.
    records: list[Record] | None = None  # For JSON Lines input, by document id.
    is_file_start: bool = True
    has_token_ranges: bool = False  # Whether MISC gets each token's offsets.
    needs_document_id: bool = False  # Whether a text file starts with `# newdoc`.

    def iterate_new_records(self, part: Annotations) -> Iterator[tuple[int, Record, bool]]:
        """For each record that starts in `part`: a sentence index, and whether it has no words.

        The index is that of the record's first sentence or, if it has none, of the next one.
        """
        if self.records and (origin := part.batch.origin):
            documents = origin.new_documents
            bounds = origin.document_ids.searchsorted(range(documents.start, documents.stop + 1))
            for document, start, end in zip(documents, bounds, bounds[1:], strict=False):
                yield int(start), self.records[document], bool(start == end)

    def get_record_id(self, record: Record) -> str:
        return record.document_id or f"{self.id_prefix}{record.line}"


class OutputFormat(Protocol):
    def render_chunk(self, chunk: ParsedChunk) -> Any:
        """Do the work that needs no other chunk. This runs on a worker thread or process."""

    def write_chunks(self, results: Iterable[Any], stream: IO[bytes]) -> None:
        """Write the results of `render_chunk`, in order, as one file."""


def write_pieces(results: Iterable[bytes], stream: IO[bytes]) -> None:
    """`write_chunks` for a format whose file is the concatenation of its chunks."""
    for result in results:
        stream.write(result)
        stream.flush()
