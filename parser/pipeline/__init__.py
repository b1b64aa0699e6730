"""Runs a model: its config, its file, its components and its stages."""
