"""The scanner reads blocks of bytes, so results must not depend on where a block ends."""

import pytest

from parser import InputError, read_conllu
from tests.support import row


def test_columns_are_found_at_every_offset(tmp_path):
    pairs = [("a" * size, "é" * (71 - size)) for size in range(1, 71)] * 5
    text = "".join(f"# a\tb\n{row(1, form, lemma=lemma, misc='k=v')}\n" for form, lemma in pairs)
    (path := tmp_path / "a.conllu").write_text(text, "utf-8")
    words = [sentence[0] for sentence in read_conllu(path)]
    assert [(word.form, word.lemma, word.misc["k"]) for word in words] == [(*p, "v") for p in pairs]


def test_invalid_utf8_is_located_in_a_later_block(tmp_path):
    sentence = f"{row(1, '語' * 50)}\n".encode()
    (path := tmp_path / "a.conllu").write_bytes(sentence * 1000 + b"# \xe8\n" + sentence)
    with pytest.raises(InputError, match=":2001: this is not UTF-8"):
        list(read_conllu(path))
