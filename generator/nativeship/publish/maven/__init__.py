"""Maven repositories and the Central Portal."""
