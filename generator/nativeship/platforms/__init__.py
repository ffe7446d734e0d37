"""One implementation of `Platform` for each operating system."""
