"""Graph-based parsing: score every possible arc, then find the best tree.

The functions here take `scores[dependent, head]` of shape [words + 1, words + 1], where index 0
is the root. Row 0 and the diagonal are ignored, and minus infinity forbids an arc.
"""

from parser.graph.chu_liu_edmonds import chu_liu_edmonds
from parser.graph.eisner import eisner
from parser.graph.marginals import arc_marginals

__all__ = ["arc_marginals", "chu_liu_edmonds", "eisner"]
