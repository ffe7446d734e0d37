"""One implementation of `Backend` for each built-in backend."""
