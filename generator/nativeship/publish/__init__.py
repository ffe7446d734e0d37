"""Upload packages to registries. A run that is cut off is finished by running it again."""
