"""Comma-separated output, with one row per word."""

import functools

from parser.formats.delimited import write_word_tables
from parser.formats.table import create_chunk_tables

render_chunk = create_chunk_tables
write_chunks = functools.partial(write_word_tables, separator=",")
