"""Constituency parsing with context-free grammars: notation, CKY, learning and scoring."""
