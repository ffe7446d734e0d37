"""Where nativeship's own files are in a repository."""

SPEC_FILE = "matrix.yaml"
DESCRIPTORS_DIR = "packaging"
HIDDEN_DESCRIPTORS_DIR = ".nativeship"
"""Replaces `packaging/` where setuptools would take that for a Python package."""
DESCRIPTORS_DIRS = (DESCRIPTORS_DIR, HIDDEN_DESCRIPTORS_DIR)
