"""The files that `generate` writes: workflows and packaging descriptors."""
