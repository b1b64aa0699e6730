"""Searches dependency trees with queries in the request syntax of Grew."""

from parser.search.matcher import DEFAULT_MAX_COST
from parser.search.query import QueryCostError
from parser.search.sentences import Match, search_sentences

__all__ = ["DEFAULT_MAX_COST", "Match", "QueryCostError", "search_sentences"]
