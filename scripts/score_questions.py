"""Compare the queries for the TEST questions with their gold SPARQL.

Each line of both files is a JSON object with `question` and `sparql`. The gold kind is yes/no for
ASK, count for a COUNT in the SELECT clause, and otherwise list. Only the first branch of a UNION
counts towards the number of triples. A question with no query counts as incorrect.
"""

import argparse
import json
import operator
import re
from collections import Counter
from pathlib import Path

from rdflib.plugins.sparql.parser import parseQuery

from parser import Parser, Questions


def get_gold_kind(sparql: str) -> str:
    head = re.sub(r"PREFIX\s+\S*\s*<[^>]*>", "", sparql).partition("{")[0].upper()
    return "yes/no" if "ASK" in head.split() else "count" if "COUNT" in head else "list"


def count_gold_triples(sparql: str) -> int:
    def count_triples(node: object) -> int:
        if getattr(node, "name", "") == "TriplesBlock":
            return sum(map(len, node["triples"])) // 3
        if getattr(node, "name", "") == "GroupOrUnionGraphPattern":
            return count_triples(node["graph"][0])
        parts = node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
        return sum(map(count_triples, parts))

    # Some of these queries have a SELECT clause or a modifier that only one server accepts.
    return count_triples(parseQuery("ASK " + sparql[sparql.index("{") : sparql.rindex("}") + 1])[1])


def read_examples(path: Path) -> list[dict[str, str]]:
    return list(map(json.loads, filter(str.strip, path.read_text("utf-8-sig").splitlines())))


def main() -> None:
    argument_parser = argparse.ArgumentParser(description=__doc__)
    argument_parser.add_argument("train", type=Path, metavar="TRAIN")
    argument_parser.add_argument("test", type=Path, metavar="TEST")
    argument_parser.add_argument("--model", help="default: the built-in English model")
    arguments = argument_parser.parse_args()
    questions, examples = Questions(nlp=Parser.load(arguments.model)), read_examples(arguments.test)
    questions.train(example["question"] for example in read_examples(arguments.train))
    queries = [questions.query(example["question"]) for example in examples]
    print(f"with a query: {sum(map(bool, queries)) / len(examples):.1%} of {len(examples)}")
    for name, get_gold, get_predicted in [
        ("kind", get_gold_kind, lambda query: query.kind),
        ("triples", count_gold_triples, lambda query: len(query.triples)),
    ]:
        gold = [get_gold(example["sparql"]) for example in examples]
        predicted = [query and get_predicted(query) for query in queries]
        accuracy = sum(map(operator.eq, gold, predicted, strict=False)) / len(gold)
        ((majority, majority_count),) = Counter(gold).most_common(1)
        print(f"{name}: {accuracy:.1%}; always {majority}: {majority_count / len(gold):.1%}")


if __name__ == "__main__":
    main()
