"""Reconstructs the text of a treebank, with its paragraph breaks."""

import re

from parser.corpus.batch import Batch
from parser.corpus.comments import Comments
from parser.corpus.detokenize import detokenize_batch
from parser.corpus.scan import FORM, MISC
from parser.corpus.tokens import Tokens

PARAGRAPH_BREAK = "\n\n"

_TEXT = re.compile(r"#\s*text\s*=\s*(.*)")
_NEW_PARAGRAPH = re.compile(r"#\s*new(par|doc)\b")
_NEW_PARAGRAPH_ITEM = "NewPar=Yes"


def get_token_separators(batch: Batch, tokens: Tokens) -> list[str]:
    """Return what follows each token in the text: nothing, a space or a paragraph break.

    A sentence's `# text` line decides if it agrees with the tokens; otherwise SpaceAfter does.
    """
    forms = batch.get_column(FORM, lines=tokens.lines).to_list()
    has_space = detokenize_batch(batch).has_space_after[tokens.first_words]
    separators = [" " * flag for flag in has_space.tolist()]
    bounds = tokens.first_words.searchsorted(batch.offsets).tolist()
    for lines, start, end in zip(
        Comments.from_batch(batch).to_lists(), bounds, bounds[1:], strict=False
    ):
        for line in lines:
            if _NEW_PARAGRAPH.match(line) and start:
                separators[start - 1] = PARAGRAPH_BREAK
            elif (text := _TEXT.match(line)) and (
                spaces := _find_spaces(text[1], forms[start:end])
            ):
                separators[start : end - 1] = spaces[:-1]
    if batch.has_substring(_NEW_PARAGRAPH_ITEM.encode()):
        for token, misc in enumerate(batch.get_column(MISC, lines=tokens.lines).to_list()):
            if token and _NEW_PARAGRAPH_ITEM in misc.split("|"):
                separators[token - 1] = PARAGRAPH_BREAK
    return separators


def _find_spaces(text: str, forms: list[str]) -> list[str] | None:
    """Return the space, if any, after each form; or None if `forms` do not spell `text`."""
    text, spaces, offset = " ".join(text.split()), [], 0
    for form in forms:
        if not text.startswith(form, offset):
            return None
        offset += len(form)
        spaces.append(" " if text.startswith(" ", offset) else "")
        offset += len(spaces[-1])
    return spaces


def get_treebank_text(batch: Batch, tokens: Tokens) -> str:
    forms = batch.get_column(FORM, lines=tokens.lines).to_list()
    return "".join(map(str.__add__, forms, get_token_separators(batch, tokens), strict=True))
