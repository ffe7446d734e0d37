# The runner that cross-compiles, and that runs the jobs that compile nothing.
cross-runner: ubuntu-24.04

wheel-glibc: 2.28

# PyPA's build images by glibc version, at the digests that cibuildwheel 4.4.0 pins (tag 2026.12.09-1).
images:
  x86_64:
    2.17: quay.io/pypa/manylinux2014_x86_64@sha256:cc6823d5b35a317f75c55431a036eb74dbf8b1e2d1bcdc46da5a6d3033e61e9c
    2.28: quay.io/pypa/manylinux_2_28_x86_64@sha256:0f9ea13290d1f6b5c77cffbade29e127b0b1905a240afa4d79a18f5276c1a08d
    2.34: quay.io/pypa/manylinux_2_34_x86_64@sha256:b2691ee55323e1055cd6b383c011f680477b0a6daddcce30c827f1fb8cf7dc2b
    musl: quay.io/pypa/musllinux_1_2_x86_64@sha256:dda7de39913af3c23f545dac5f73eca70a05ca8b030f518c587f8abd740ee3d0
  aarch64:
    2.17: quay.io/pypa/manylinux2014_aarch64@sha256:0cc97fd7dd03b7cc3165d195da5740db842514d4759238b9c33bafefd27529f5
    2.28: quay.io/pypa/manylinux_2_28_aarch64@sha256:dfe4867a17a887bb249f5a293a001e063c4a2a28b063b1a3a6d72f479cada460
    2.34: quay.io/pypa/manylinux_2_34_aarch64@sha256:6b2868f3fc34d97fa9be4fab6555af0a5291fe5d18f2ae90090dcec4a846701c
    musl: quay.io/pypa/musllinux_1_2_aarch64@sha256:9f39d449253e828321c748953154385febda6a1b71e4d03fec13a58294371a39
