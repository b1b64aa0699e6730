"""Sentences as columns: batches, annotations, the CoNLL-U scanner and chunking."""
