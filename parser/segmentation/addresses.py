"""Keeps URLs, e-mail addresses, mentions, hashtags, domains, file names and ISO dates intact."""

import re

import numpy as np

from parser.kernels.arrays import Int32Array, UInt8Array
from parser.kernels.jit import inlined, kernel
from parser.kernels.unicode import DIGIT, EMOJI, LOWER, OTHER, UPPER
from parser.segmentation.boundaries import get_run_class, protect_span
from parser.segmentation.graphemes import Graphemes, is_space

# Suffixes that are also frequent words are omitted, as in a sentence with a missing space.
_DOMAINS = b"""
    mil int info biz io dev app ai co tv xyz uk eu fr nl ch cn jp ru ca au nz
    br pl dk fi kr tw hk ie za mx
"""
_EXTENSIONS = b"""
    txt md rst pdf doc docx xls xlsx ppt pptx odt rtf tex bib csv tsv json jsonl xml yaml yml toml
    ini cfg conf env lock log html htm css scss js jsx mjs ts tsx vue py pyc ipynb rb php java jar
    class kt swift rs c cc cpp h hpp cs lua sh bat ps1 sql db sqlite exe dll bin iso img dmg apk
    deb rpm whl zip tar gz tgz bz2 xz rar 7z png jpg jpeg gif svg webp bmp tif tiff mp3 mp4 wav
    flac ogg avi mov mkv dat bak tmp pem conllu parquet
"""
_ADDRESS = re.compile(
    rb"""(?<![\w.+-])(?:
        (?:(?i:https?|ftps?|file)://|www\.)(?:\([^()]*\)|[^()])*(?:\([^()]*\)|[^().,;:!?'*\]}])
      | (?:mailto:)?\w[\w.+%%'-]{0,63}@[\w-]+(?:\.[\w-]+)+
      | \d{4}-[01]\d-[0-3]\d(?![\w-])
      | (?<![@#&\x80-\xff])[@\#][A-Za-z_]\w+
    ) | (?<![\w-])(?<!\w[./])(?!www\.)(?:
        \w[\w-]*+(?:\.[\w-]+)*\.(?:(?i:com|org|net|edu|gov)|%b)(?:/[\w./?=&%%#~+-]*[\w/])?
      | (?:(?<![\w.])(?:\.{0,2}|~)/)?\w[\w-]*+(?:[./][\w-]+)*\.(?:%b)
    )(?![\w@\x80-\xff])(?!\.\w)"""
    % (b"|".join(_DOMAINS.split()), b"|".join(_EXTENSIONS.split())),
    re.VERBOSE,
)


def protect_addresses(graphemes: Graphemes, boundaries: UInt8Array) -> list[tuple[int, int]]:
    """Remove the boundaries inside each address, decide those at its edges, and return its span."""
    spans = np.empty((len(boundaries) // 2, 2), np.int32)
    count = _find_address_candidates(graphemes.symbols, graphemes.classes, spans)
    offsets, addresses = graphemes.normalized_starts, []
    for start, end in spans[:count].tolist():
        # The pattern sees one span without white space, so no match crosses a document boundary.
        span_offsets = offsets[start : end + 1] - np.int64(offsets[start])
        for match in _ADDRESS.finditer(graphemes.normalized[offsets[start] : offsets[end]].data):
            address_start, address_end = (start + span_offsets.searchsorted(match.span())).tolist()
            protect_span(boundaries, address_start, address_end)
            addresses.append((address_start, address_end))
    return addresses


@inlined
def _ends_address(symbol: int, char_class: int) -> bool:
    if char_class == OTHER:
        return symbol >= 0x80 or symbol in (ord("<"), ord(">"), ord('"'), ord("`"))
    return char_class == EMOJI or is_space(char_class)


@kernel
def _find_address_candidates(symbols: Int32Array, classes: UInt8Array, spans: Int32Array) -> int:
    """Find the runs of address characters that contain `@`, `#`, `:/`, `-00-` or `.name`."""
    count = index = 0
    while index < len(symbols):
        symbol = symbols[np.uint64(index)]
        if symbol == ord("."):
            # A capital counts only before another letter, which excludes initials.
            next_class = classes[index + 1]
            is_name = next_class == UPPER and get_run_class(classes[index + 2]) == LOWER
            is_host = next_class == DIGIT and symbols[index - 1] == ord("w")
            is_hint = next_class == LOWER or is_name or is_host
        elif symbol == ord("-"):
            is_hint = (
                classes[index + 1] == DIGIT
                and classes[index + 2] == DIGIT
                and symbols[index + 3] == ord("-")
            )
        else:
            is_hint = symbol in (ord("@"), ord("#")) or (
                symbol == ord(":") and symbols[index + 1] == ord("/")
            )
        if is_hint:
            start = index
            while not _ends_address(symbols[start - 1], classes[start - 1]):
                start -= 1
            while not _ends_address(symbols[index], classes[index]):
                index += 1
            spans[count, 0], spans[count, 1] = start, index
            count += 1
        index += 1
    return count
