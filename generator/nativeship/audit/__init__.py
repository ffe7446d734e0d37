"""Check binaries against what they claim to be."""
