import gzip
import io
import struct
import zipfile

import numpy as np
import pytest

from parser import InputError
from parser.training.vector_files import read_vectors

TEXT = b"cat 1 2 3\ncaf\xc3 0 0 0\ncaf\xc3\xa9 4 5 -6\n"
EXPECTED = {"cat": [1, 2, 3], "café": [4, 5, -6]}


def encode_binary(vectors, separator=b"\n"):
    size = len(next(iter(vectors.values())))
    rows = (word.encode() + b" " + struct.pack(f"<{size}f", *vectors[word]) for word in vectors)
    return b"%d %d\n" % (len(vectors), size) + separator.join(rows) + separator


def create_zip(data):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("vectors.txt", data)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        TEXT,
        b"3 3\n" + TEXT,
        b"\xef\xbb\xbf3 3\r\n" + TEXT.replace(b"\n", b" \r\n\r\n"),
        b"3 3\r" + TEXT.replace(b"\n", b"\r"),
        encode_binary(EXPECTED),
        encode_binary(EXPECTED, b""),
    ],
)
def test_formats_give_the_same_vectors(tmp_path, data):
    for name, content in ("a.vec", data), ("a.vec.gz", gzip.compress(data)):
        (tmp_path / name).write_bytes(content)
        assert read_vectors(tmp_path / name, 3, {*EXPECTED, "dog"}) == EXPECTED


@pytest.mark.parametrize("is_binary", [False, True])
def test_rows_may_span_read_blocks(tmp_path, is_binary):
    matrix = np.random.default_rng(0).standard_normal((900, 300), np.float32)
    vectors = {f"w{index}": row for index, row in enumerate(matrix.tolist())}
    lines = (f"{word} {' '.join(map(str, row))}\n" for word, row in vectors.items())
    (tmp_path / "a").write_bytes(encode_binary(vectors) if is_binary else "".join(lines).encode())
    assert read_vectors(tmp_path / "a", 300, set(vectors)) == vectors


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"4 3\n" + TEXT, "declares 4 vectors, but the file has 3"),
        (b"2 3\n" + TEXT, "declares 2 vectors"),
        (b"3 50\n" + TEXT, "a:1: the vectors have size 50"),
        (b"2 3\ncat 1 2 3\ndog 1 2", "a:3: expected a word and 3 numbers, found 2"),
        (b"1 3\ncat 1 x 3\n", "a:2: the vector of 'cat'"),
        (encode_binary(EXPECTED)[:-5], "truncated"),
        (create_zip(TEXT), "zip archive"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", "fastText"),
        ("cat 1 2 3".encode("utf-16-le"), "UTF-16"),
    ],
)
def test_invalid_file_is_reported(tmp_path, data, message):
    (tmp_path / "a").write_bytes(data)
    with pytest.raises(InputError, match=message):
        read_vectors(tmp_path / "a", 3, {"cat"})
