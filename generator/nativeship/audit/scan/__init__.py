"""Find the CPU features that a binary's instructions need, and whether a test of the CPU guards them.

`run.scan` works in three steps:

1. A decoder (`aarch64`, `x86`) finds the instructions of each feature, and `counting` sums them by function.
2. `paths` follows each entry point instruction by instruction, until a test of the CPU may have run.
3. `calls` follows the call graph, which reaches deeper but does not see branches.

`ndk` and `windows` know the code that those toolchains link into every binary.
"""

SCANNED_ARCHITECTURES = ("aarch64", "x86_64")
