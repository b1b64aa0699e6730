"""DIORA: unsupervised constituency trees."""
