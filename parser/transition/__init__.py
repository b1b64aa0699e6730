"""Transition-based parsing: systems, oracles, feature templates and decoders."""
