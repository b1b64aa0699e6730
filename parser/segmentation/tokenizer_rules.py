"""The tokenizer's and sentence splitter's learned tables, which a model file stores as JSON."""

import msgspec


class TokenizerRules(msgspec.Struct, frozen=True):
    spaces_in_words: bool
    # A run of cased letters or of digits is split only after a prefix or before a suffix.
    prefixes: list[str]
    suffixes: list[str]
    mwt_expansions: dict[str, list[str]]  # Tokens that are not their words joined: du = de le.
    common_words: list[str]  # The words whose splitter activations are precomputed.
    unsplit_words: list[str] = []  # Frequent runs that the training set never splits.
    standalone_symbols: str = ""  # Characters that join no token with a different character.
    infix_symbols: str = ""  # Between two words, these are split on both sides or on neither.
    # The word lists are in lower case, and each abbreviation ends with its period.
    abbreviations: list[str] = []
    numeric_abbreviations: list[str] = []  # Abbreviations only before a number: No. 5.
    nonfinal_words: list[str] = []  # Words and abbreviations that do not end a sentence.
    sentence_starters: list[str] = []  # Words that are capitalized only to start a sentence.
    speech_verbs: list[str] = []
