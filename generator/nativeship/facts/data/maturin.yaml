# What `init` knows about maturin and PyO3.

# The newest Python that each release of PyO3 compiles for, without the stable ABI: pyo3-ffi's build.rs and Cargo.toml.
newest-python: {0.22: 3.13, 0.23: 3.13, 0.24: 3.13, 0.25: 3.14, 0.26: 3.14, 0.27: 3.14, 0.28: 3.15, 0.29: 3.15}

# What `--find-interpreter` finds beside the Pythons that the job sets up, by where it runs. From the wheels that
# complexipy 7.0.1 and dataprof 0.10.0 have on PyPI.
found-pythons:
  manylinux-image: [cp39, cp310, cp311, cp312, cp313, cp314, cp314t, cp315, cp315t, pp311]
  cross-image: [cp38, cp39, cp310, cp311, cp312, cp313, cp314, cp314t, pp311]
  runner: [cp310, cp311, cp312, cp313, cp314]
