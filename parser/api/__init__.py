"""`Parser`, the Python API."""
