"""GitHub Releases, and the index on Pages that links to them."""
