"""One implementation of `Toolchain` for each set of compilers."""
