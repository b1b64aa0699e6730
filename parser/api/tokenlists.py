"""Input and output as `conllu.TokenList`."""

import copy
import sys
from typing import Any

lazy import conllu

from parser.api.inputs import format_word_rows
from parser.corpus.annotations import CONFIDENCE_KEY
from parser.document.sentence import Sentence
from parser.document.values import parse_probability
from parser.document.word import Word

_get_field = dict.get  # A Token's own `get` is written in Python.
_RANK_KEYS = "rank", "probability"


def is_tokenlist(item: object) -> bool:
    # Importing conllu would slow every start, and a caller with a TokenList has imported it.
    return "conllu" in sys.modules and isinstance(item, sys.modules["conllu"].TokenList)


def format_tokenlist_rows(tokens: conllu.TokenList) -> bytes:
    words = [token for token in tokens if not isinstance(token.get("id"), tuple)]
    return format_word_rows(
        [_get_field(word, "form", "") for word in words],
        [_get_field(word, "lemma") for word in words],
        [_get_field(word, "upos") or _get_field(word, "upostag") for word in words],
        [_get_field(word, "xpos") or _get_field(word, "xpostag") for word in words],
        [_get_field(word, "feats") for word in words],
    )


def update_tokenlist(tokens: conllu.TokenList, parsed: Sentence, retag: bool) -> conllu.TokenList:
    """Return a copy with the tree of `parsed`, and without what described the old tree."""
    token_ids = [_get_field(token, "id") for token in tokens]
    word_ids = [token_id for token_id in token_ids if not isinstance(token_id, tuple)]
    # A filtered TokenList has gaps in its ids.
    ids = [0, *(word_id or position for position, word_id in enumerate(word_ids, 1))]
    words, result = iter(parsed), []
    for token, token_id in zip(tokens, token_ids, strict=True):
        if isinstance(token_id, tuple) and token_id[1] == ".":
            continue
        new_token = conllu.Token(token)
        for name in "feats", "misc":
            if _get_field(new_token, name):
                new_token[name] = copy.copy(new_token[name])
        if not isinstance(token_id, tuple):
            _update_token(new_token, next(words), ids, retag)
        result.append(new_token)
    metadata = conllu.Metadata(tokens.metadata)
    if "rank" in metadata and parse_probability(metadata.get("probability")) is not None:
        for key in _RANK_KEYS:
            del metadata[key]
    if parsed.store.annotations.ranks is not None:
        metadata |= parsed.metadata
    return conllu.TokenList(result, metadata, tokens.default_fields)


def _update_token(token: dict[str, Any], word: Word, ids: list[int], retag: bool) -> None:
    for name in "lemma", "upos", "xpos", "feats":
        value = getattr(word, name)
        if retag or (value and _get_field(token, name) in (None, "_", {})):
            token[name] = (dict(value) or None) if name == "feats" else value
    token["head"], token["deprel"] = ids[word.head or 0], word.deprel or "_"
    if (deps := word.deps) or "deps" in token:
        token["deps"] = [(relation, ids[int(head)]) for head, relation in deps] or None
    misc = _get_field(token, "misc")
    if isinstance(misc, dict) and parse_probability(misc.get(CONFIDENCE_KEY)) is not None:
        del misc[CONFIDENCE_KEY]
        token["misc"] = misc or None
    if confidence := word.misc.get(CONFIDENCE_KEY):
        token["misc"] = (_get_field(token, "misc") or {}) | {CONFIDENCE_KEY: confidence}
