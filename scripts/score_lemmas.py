"""Scores a model's lemmas on gold tokens, overall and for words that its treebank lacks.

The tags are the model's own, so the tagger's errors count.
"""

import argparse
from collections import Counter

from parser import Parser, Word, read_conllu


def is_inflected(word: Word) -> bool:
    """Whether `word` is a correctly spelled noun or verb whose lemma differs from its form."""
    is_standard = not {"Typo", "Abbr"} & word.feats.keys()
    is_changed = (word.lemma or word.form).lower() != word.form.lower()
    return word.upos in ("NOUN", "VERB") and is_standard and is_changed


def main() -> None:
    argument_parser = argparse.ArgumentParser(description=__doc__)
    argument_parser.add_argument("train", help="the model's training treebank")
    argument_parser.add_argument("gold", nargs="+", help="CoNLL-U files to score on")
    argument_parser.add_argument("--model", help="default: the built-in English model")
    argument_parser.add_argument("--errors", action="store_true", help="list the wrong lemmas")
    arguments = argument_parser.parse_args()
    nlp = Parser.load(arguments.model)
    known_forms = {word.form.lower() for each in read_conllu(arguments.train) for word in each}
    for path in arguments.gold:
        sentences = list(read_conllu(path))
        word_counts, error_counts = Counter[str](), Counter[str]()
        for gold_sentence, sentence in zip(sentences, nlp.pipe(sentences, retag=True), strict=True):
            for gold, word in zip(gold_sentence, sentence, strict=True):
                subsets = ["all"]
                if gold.form.lower() not in known_forms:
                    subsets += ["unseen", "unseen inflected"] if is_inflected(gold) else ["unseen"]
                word_counts.update(subsets)
                if gold.lemma not in (None, word.lemma):
                    error_counts.update(subsets)
                    if arguments.errors:
                        fields = gold.form, gold.lemma, gold.upos, word.lemma, word.upos
                        print(subsets[-1], *fields, sep="\t")
        for subset, count in word_counts.items():
            percentage = 100 * error_counts[subset] / count
            print(f"{path}: {subset}: {error_counts[subset]} of {count} wrong ({percentage:.2f}%)")


if __name__ == "__main__":
    main()
