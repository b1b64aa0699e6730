"""Copy a treebank that records no spacing, joining its words except between Latin ones.

Usage: python scripts/join_chinese.py SOURCE_DIR TARGET_DIR
"""

import sys
from pathlib import Path

import conllu


def is_latin(character: str) -> bool:
    return character.isascii() and character.isalpha()


def main(source: Path, target: Path) -> None:
    target.mkdir(parents=True, exist_ok=True)
    for path in source.glob("*.conllu"):
        sentences = conllu.parse(path.read_text(encoding="utf-8"))
        for sentence in sentences:
            following = [word["form"] for word in sentence[1:]] + [" "]
            for word, next_form in zip(sentence, following, strict=True):
                if not (is_latin(word["form"][-1]) and is_latin(next_form[0])):
                    word["misc"] = (word["misc"] or {}) | {"SpaceAfter": "No"}
        text = "".join(sentence.serialize() for sentence in sentences)
        (target / path.name).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
