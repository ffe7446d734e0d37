"""Readers of Maven's files."""
