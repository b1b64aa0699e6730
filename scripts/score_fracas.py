"""Count the FraCaS inferences that `entails` proves from raw text, by section.

Each line of FILE is a JSON object with `id`, `premises`, `hypothesis` and `answer`. An inference is
valid only if its answer is "yes".
"""

import argparse
import bisect
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from parser import Meaning, Parser, entails

# The id of each section's first problem.
SECTIONS = {
    1: "Quantifiers",
    81: "Plurals",
    114: "Anaphora",
    142: "Ellipsis",
    197: "Adjectives",
    220: "Comparatives",
    251: "Temporal reference",
    326: "Verbs",
    334: "Attitudes",
}


class Result(NamedTuple):
    problem_id: int
    is_valid: bool
    is_proved: bool


def solve_problems(path: Path, nlp: Parser, timeout: float = 10) -> Iterator[Result]:
    for line in filter(str.strip, path.read_text("utf-8-sig").splitlines()):
        problem = json.loads(line)
        premises = [Meaning(sentence) for text in problem["premises"] for sentence in nlp(text)]
        conclusions = [Meaning(sentence) for sentence in nlp(problem["hypothesis"])]
        is_proved = all(entails(premises, conclusion, timeout) for conclusion in conclusions)
        yield Result(int(problem["id"]), problem["answer"] == "yes", is_proved)


def get_section(problem_id: int) -> str:
    return list(SECTIONS.values())[bisect.bisect_right(list(SECTIONS), problem_id) - 1]


def main() -> None:
    argument_parser = argparse.ArgumentParser(description=__doc__)
    argument_parser.add_argument("file", type=Path, metavar="FILE")
    argument_parser.add_argument("--model", help="default: the built-in English model")
    arguments = argument_parser.parse_args()
    results = list(solve_problems(arguments.file, Parser.load(arguments.model)))
    totals, proofs = Counter[tuple[str, bool]](), Counter[tuple[str, bool]]()
    for result in results:
        for section in get_section(result.problem_id), "All":
            totals[section, result.is_valid] += 1
            proofs[section, result.is_valid] += result.is_proved
    print("| Section | Valid, proved | Invalid, proved |\n|---|--:|--:|")
    for section in [*SECTIONS.values(), "All"]:
        cells = [f"{proofs[section, valid]} of {totals[section, valid]}" for valid in (True, False)]
        print(f"| {section} | {' | '.join(cells)} |")
    false_proofs = [result.problem_id for result in results if result.is_proved > result.is_valid]
    print("\nInvalid but proved:", ", ".join(map(str, false_proofs)) or "none")


if __name__ == "__main__":
    main()
