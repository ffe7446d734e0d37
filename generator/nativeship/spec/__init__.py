"""matrix.yaml: its keys, and reading it into a typed model."""
