"""The YAML config loader and the base types of every config section."""
