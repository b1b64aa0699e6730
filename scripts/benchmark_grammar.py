"""Learn a PCFG, and time cubeparse's CKY beside NLTK's ViterbiParser on short sentences.

    python scripts/benchmark_grammar.py TRAIN.ptb TEST.ptb [SENTENCES]

Both get the same grammar and terminals, and loading is not timed. NLTK takes seconds per
sentence, so SENTENCES can limit them to an even sample. Needs the extra [grammar].
"""

import math
import sys
import time

import nltk

from parser import learn_grammar, read_trees

MAX_WORDS = 12


def main(train_path: str, test_path: str, limit: str = "1000000") -> None:
    grammar = learn_grammar(train_path)
    peer = nltk.ViterbiParser(nltk.PCFG.fromstring(grammar.text), max_time=None)
    short = [tree.leaves() for tree in read_trees(test_path) if len(tree.leaves()) <= MAX_WORDS]
    sentences = short[:: math.ceil(len(short) / int(limit))]
    grammar.best(sentences[0])  # Loads the kernels.

    start = time.perf_counter()
    parses = [grammar.best(words) for words in sentences]
    middle = time.perf_counter()
    peer_parses = [list(peer.parse(grammar.to_terminals(words))) for words in sentences]
    seconds, peer_seconds = middle - start, time.perf_counter() - middle

    equal_count = sum(
        len(trees) == len(peer_trees)
        and all(
            math.isclose(a.logprob(), b.logprob()) for a, b in zip(trees, peer_trees, strict=True)
        )
        for trees, peer_trees in zip(parses, peer_parses, strict=True)
    )
    print(f"the same probability for {equal_count} of {len(sentences)} sentences")
    print(
        f"cubeparse {seconds:.3f} s, NLTK {peer_seconds:.1f} s: "
        f"{peer_seconds / seconds:,.0f} times as long"
    )


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(*sys.argv[1:])
