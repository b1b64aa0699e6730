"""Scores, error tables and model analysis."""
