"""Hold binaries against what they claim to be."""
