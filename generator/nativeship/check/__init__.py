"""Findings about a spec, its generated files, and the wiring of any pipeline."""
