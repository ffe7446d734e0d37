"""Readers of other people's files. They judge nothing."""
