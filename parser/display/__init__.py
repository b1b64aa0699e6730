"""Diagrams of trees, and traces of the transitions that build them."""
