"""The user's git checkout: what it tracks, what differs from the commit, and what may be shipped."""
