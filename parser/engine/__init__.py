"""Inference for feed-forward networks: embeddings, precomputed activations and classifiers."""
