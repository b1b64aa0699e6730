"""Translates dependency trees into formulas, with a module for each group of constructions.

A rule consumes the words that it accounts for. A clause with a word left over, or whose rule raises
`UnsupportedError`, becomes one `Opaque` atom, so no word is ever dropped.
"""
