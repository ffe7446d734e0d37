"""Where nativeship's own file is in a repository."""

SPEC_FILE = "matrix.yaml"
