"""Guesses that the rules use where the trace ends, from names and from the text of the repository's files."""
