"""One implementation of `BuildSystem` for each tool that builds projects."""
