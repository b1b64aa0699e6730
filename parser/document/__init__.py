"""The result objects of the Python API."""
