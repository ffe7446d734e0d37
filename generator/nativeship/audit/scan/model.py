"""The result of a scan, and a decoded instruction."""

from collections.abc import Mapping
from enum import Enum, auto
from types import MappingProxyType
from typing import NamedTuple

# The labels that a decoder gives instructions, besides the names of CPU features.
INVALID, CPU_TEST, NO_FEATURE = "invalid", "cpu-test", "none"
AVX_TEST = "avx-test"
"""`xgetbv`, which asks whether the system saves the AVX registers. A correct test for AVX includes it."""

CPU_TEST_SYMBOLS = {
    "aarch64": {"getauxval", "elf_aux_info", "IsProcessorFeaturePresent"},
    "x86_64": {"__cpu_model", "__cpu_features2"},
}
"""The imports through which a binary learns what the CPU has."""


class Use(NamedTuple):
    """How much a binary uses one feature."""

    instructions: int
    functions: int
    top_functions: tuple[str, ...]
    """The names of the few functions that hold most of the instructions. Empty if they have no names."""
    first_function: int
    is_named_for_cpus: bool
    """All the functions have names such as `decode_bmi2`."""


class Unguarded(NamedTuple):
    """The names of the entry points that reach a feature's instructions before any test of the CPU."""

    callbacks: tuple[str, ...] = ()
    """Those that the loader, Python or the JVM calls."""
    exports: tuple[str, ...] = ()
    """Those that other libraries call."""


class Scan(NamedTuple):
    """The CPU features that a binary's code uses, and what may guard them. Each mapping is by feature.

    The fields from `unguarded` on cover only the features that the claimed CPU lacks.
    """

    uses: Mapping[str, Use] = MappingProxyType({})
    doubtful: int = 0
    """The number of matches that were left out because they lie in or near data."""
    cpu_tests: int = 0
    """The number of functions that ask the CPU what it has."""
    avx_tests: int = 0
    """The number of functions that ask about AVX."""
    unguarded: Mapping[str, Unguarded] = MappingProxyType({})
    call_chains: Mapping[str, tuple[str, ...]] = MappingProxyType({})
    """The functions on one chain of direct calls from an entry point to code that uses the feature."""
    untested_call_chains: Mapping[str, tuple[str, ...]] = MappingProxyType({})
    """The same, for chains on which no function seems to know the result of a test of the CPU."""
    avx_exports: tuple[str, ...] = ()
    """A sample of the exported functions that use AVX and are not named for a CPU."""
    optional_features: frozenset[str] = frozenset()
    """The features in exports such as `gcm_encrypt`, where there is also a `gcm_is_available`."""
    exported_test: str = ""
    """An export with which callers can test the CPU before they call any other."""
    unrelated_imports: tuple[str, ...] = ()
    """The imports that look like tests of the CPU, but guard none of the project's code."""


class ControlFlow(Enum):
    """Where execution goes after an instruction."""

    NEXT = auto()
    BRANCH = auto()
    JUMP = auto()
    CALL = auto()
    RETURN = auto()
    TRAP = auto()


class Instruction(NamedTuple):
    """One decoded instruction. `target` is where it jumps to, and `memory` the addresses that it may read."""

    size: int
    feature: str = ""
    flow: ControlFlow = ControlFlow.NEXT
    target: int | None = None
    memory: range = range(0)
