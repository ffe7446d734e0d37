"""Comparisons with peers on the same work. Run `python -m benchmarks`."""
