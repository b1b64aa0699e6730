"""Writes a pseudo-labeled corpus as shards, which later runs reuse."""

import contextlib
import gzip
import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from tqdm import tqdm

from parser.api.parser import Parser
from parser.corpus.annotations import Annotations
from parser.corpus.batch import Batch, Chunk
from parser.corpus.chunking import read_batch, read_chunks
from parser.corpus.scan import DEPREL, HEAD
from parser.corpus.trees import read_heads
from parser.errors import InputError
from parser.formats.conllu import format_conllu
from parser.io.files import FilePath, write_atomically
from parser.pipeline.batches import InputFormat
from parser.pipeline.model import compute_fingerprint
from parser.pipeline.options import ParseOptions
from parser.runner.sources import Source, detect_source_format, read_batches, read_source
from parser.runner.threads import map_in_order
from parser.training.shards import Shard
from parser.training.treebanks import check_has_forms

MAX_PSEUDO_LABELED_SENTENCE = 200  # Longer ones are mostly lists and tables.
_MAX_UNKNOWN_RELATION_FRACTION = 0.05
_COMPRESSION_LEVEL = 4

type _Job = tuple[Source, Chunk]


class PseudoLabeler:
    """Without a teacher, the input must be CoNLL-U that already has trees.

    A shard's file name is a hash of the teacher and the text, so a shard is never stale.
    """

    def __init__(self, teacher: Parser | None, train: Batch, directory: FilePath) -> None:
        self._teacher, self._directory = teacher, Path(directory)
        self._fingerprint = compute_fingerprint(teacher.model) if teacher else b""
        self._relations = set(train.get_column(DEPREL).to_list())
        self._paths: set[Path] = set()
        if teacher:
            relations = set(teacher.pipeline.components.decoder.relations)
            _check_relations(train, relations, "the teacher")

    def detect_sources(
        self, paths: Sequence[str], input_format: InputFormat | None
    ) -> list[Source]:
        if self._teacher:
            pipeline = self._teacher.pipeline
            return [detect_source_format(pipeline, path, input_format) for path in paths]
        if input_format not in (None, "conllu"):
            raise InputError(f"--input-format {input_format} needs --teacher to label the text")
        return [Source(path, "conllu", None, False) for path in paths]

    def write_shards(self, sources: Sequence[Source]) -> list[Shard]:
        self._directory.mkdir(parents=True, exist_ok=True)
        shards = []
        with tqdm(
            desc="labeling", unit=" words", unit_scale=True, leave=False, disable=None
        ) as bar:
            for shard in map_in_order(self._write_shard, self._create_jobs(sources), None):
                shards += [shard] if shard.word_count else []
                bar.update(shard.word_count)
        if not shards:
            raise InputError("there is no text to label", ", ".join(s.path for s in sources))
        return shards

    def remove_shards(self) -> None:
        for path in self._paths:
            path.unlink(missing_ok=True)
        with contextlib.suppress(OSError):  # The directory stays if it contains other files.
            self._directory.rmdir()

    def _create_jobs(self, sources: Sequence[Source]) -> Iterator[_Job | None]:
        for source in sources:
            teacher = self._teacher
            for chunk in (
                read_source(teacher.pipeline, source) if teacher else read_chunks(source.path)
            ):
                yield chunk and (source, chunk)

    def _write_shard(self, job: _Job) -> Shard:
        source, chunk = job
        options = repr((source.input_format, source.text_field)).encode()
        digest = hashlib.sha256(self._fingerprint + options + chunk.data).hexdigest()
        self._paths.add(path := self._directory / f"{digest[:32]}.conllu.gz")
        if not path.exists():
            data = b"".join(map(format_conllu, self._annotate_chunk(source, chunk)))
            with write_atomically(path) as stream:
                stream.write(gzip.compress(data, _COMPRESSION_LEVEL))
        batch = read_batch(path)
        if not self._teacher:
            _check_relations(batch, self._relations, "--train", chunk.name)
        return Shard(path, batch.word_count)

    def _annotate_chunk(self, source: Source, chunk: Chunk) -> Iterator[Annotations]:
        if not self._teacher:
            yield Annotations(_remove_long_sentences(_read_labeled_chunk(chunk)))
            return
        pipeline = self._teacher.pipeline
        for batch in read_batches(pipeline, source, chunk)[0]:
            yield pipeline.annotate(_remove_long_sentences(batch), ParseOptions())


def _read_labeled_chunk(chunk: Chunk) -> Batch:
    hint = "without --teacher, --text must be CoNLL-U that has trees"
    if b"\t" not in chunk.data and chunk.data.strip():
        raise InputError(f"this is not CoNLL-U; {hint}", chunk.name)
    batch = Batch(chunk)
    if (is_blank := batch.get_column(HEAD).get_blank_mask()).any():
        raise batch.create_error(int(is_blank.argmax()), f"HEAD is '_'; {hint}")
    read_heads(batch)
    check_has_forms(batch)
    return batch


def _remove_long_sentences(batch: Batch) -> Batch:
    return batch.select_sentences(batch.lengths <= MAX_PSEUDO_LABELED_SENTENCE)


def _check_relations(batch: Batch, known: set[str], owner: str, path: str | None = None) -> None:
    """Raise InputError if many of the relations in `batch` are not `known` to `owner`."""
    relations = batch.get_column(DEPREL).to_list()
    unknown = [relation for relation in relations if relation not in known]
    if len(unknown) > _MAX_UNKNOWN_RELATION_FRACTION * len(relations):
        raise InputError(
            f"{owner} does not have the relations of {len(unknown) / len(relations):.0%} of these "
            f"words, such as {unknown[0]!r}; both must use the same annotation scheme",
            path or batch.get_location(relations.index(unknown[0])),
        )
