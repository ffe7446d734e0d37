"""Readers of Python projects and wheels."""
