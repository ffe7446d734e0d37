"""Where a build runs: its folders, its shell or container, its environment and its log."""
