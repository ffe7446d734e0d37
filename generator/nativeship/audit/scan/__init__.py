"""Find the CPU features that a binary's instructions need."""

SCANNED_ARCHITECTURES = ("aarch64", "x86_64")
