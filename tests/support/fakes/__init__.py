"""Strict stand-ins on loopback for the registries that tests cannot reach."""
