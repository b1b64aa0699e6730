"""Meaning: logical forms, and questions turned into queries."""
