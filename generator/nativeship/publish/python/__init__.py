"""PyPI and indexes like it."""
