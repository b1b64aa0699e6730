"""Corpus jobs: sources, thread pool, Dask, output file and output directory."""
