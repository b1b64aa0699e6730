import gzip
import io
import lzma
import os
import random
import sys
import zipfile

import pytest

from parser import InputError
from parser.io.discovery import get_suffix
from parser.io.files import is_pipe, read_text
from tests.support import SAMPLE

TEXT = "I ate fish.\nIt was good.\n"


def create_zip():
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as archive_file:
        archive_file.writestr("a.txt", TEXT)
    return archive.getvalue()


NON_TEXT_INPUTS = {
    "gzip": (gzip.compress(TEXT.encode()), "gzip data"),
    "xz": (lzma.compress(TEXT.encode()), "xz data"),
    "zip": (create_zip(), "zip archive"),
    "pdf": (b"%PDF-1.7\n1 0 obj\n", "PDF"),
    "random": (random.Random(0).randbytes(5000), "binary data"),
    "zeros": (b"a.txt" + bytes(500), "binary data"),
    "utf-16": (TEXT.encode("utf-16"), "but UTF-16"),
    "utf-16-le": (TEXT.encode("utf-16-le"), "but UTF-16"),
    "utf-16-be": (TEXT.encode("utf-16-be"), "but UTF-16"),
    "cyrillic": ("Привет".encode("utf-16-le"), "but UTF-16"),
    "devanagari": ("मैं घर जा रहा हूँ".encode("utf-16-le"), "but UTF-16"),
    "chinese": ("我吃了鱼。\n".encode("utf-16-le"), "UTF-16"),
    "conllu": (SAMPLE.read_text("utf-8").encode("utf-16-le"), "but UTF-16"),
}


@pytest.mark.parametrize("name", NON_TEXT_INPUTS)
def test_non_text_file_is_reported_with_its_cause(tmp_path, name):
    data, expected = NON_TEXT_INPUTS[name]
    (tmp_path / "a.txt").write_bytes(data)
    with pytest.raises(InputError, match=rf"a\.txt:1: .*{expected}"):
        read_text(tmp_path / "a.txt")


@pytest.mark.parametrize("name", ["gzip", "zip", "utf-16-le"])
def test_non_text_pipe_is_reported_with_its_cause(monkeypatch, name):
    data, expected = NON_TEXT_INPUTS[name]
    read_descriptor, write_descriptor = os.pipe()
    with open(write_descriptor, "wb") as writer:
        writer.write(data)
    with open(read_descriptor) as reader:
        monkeypatch.setattr(sys, "stdin", reader)
        with pytest.raises(InputError, match=f"<stdin>:1: .*{expected}"):
            read_text("-")


@pytest.mark.parametrize(
    "text", ["", "a", "a\nb\nc\n", "I \0 ate \0 fish.", "1\tI" + "\t_" * 8, "\0" + "é" * 5000]
)
def test_utf8_is_accepted_even_with_nul_bytes(tmp_path, text):
    (tmp_path / "a.txt").write_bytes(text.encode())
    assert read_text(tmp_path / "a.txt") == text


@pytest.mark.parametrize(("suffix", "module"), [(".gz", gzip), (".XZ", lzma)])
def test_compressed_file_is_read_unless_truncated(tmp_path, suffix, module):
    path, data = tmp_path / f"a.conllu{suffix}", module.compress(SAMPLE.read_bytes())
    path.write_bytes(data)
    assert (read_text(path), get_suffix(path)) == (SAMPLE.read_bytes().decode(), ".conllu")
    for corrupt_data in data[:-20], b"plain text":
        path.write_bytes(corrupt_data)
        with pytest.raises(InputError, match=r"(gzip|xz) file"):
            read_text(path)


def test_pipe_is_detected_even_if_it_reports_as_seekable():
    class WindowsPipe(io.FileIO):
        def seekable(self):
            return True

    read_descriptor, write_descriptor = os.pipe()
    os.close(write_descriptor)
    with WindowsPipe(read_descriptor) as pipe, open(SAMPLE, "rb") as file:
        assert [is_pipe(stream) for stream in (pipe, file, io.BytesIO())] == [True, False, False]
