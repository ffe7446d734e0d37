"""What a scan finds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

NONSENSE, CPU_TEST, NO_FEATURE = "nonsense", "cpu-test", "none"
"""What a decoder may call an instruction, besides the name of the feature that it needs."""


class Use(NamedTuple):
    """`named` has the first few of the functions, those with most uses first, where they have names."""

    instructions: int
    functions: int
    named: tuple[str, ...]
    first_address: int


@dataclass(frozen=True)
class Scan:
    """`doubtful` counts what reads as a newer instruction but lies in or beside what seems to be data.

    `cpu_tests` counts the functions that ask the CPU what it has.
    """

    uses: Mapping[str, Use] = field(default_factory=dict)
    cpu_tests: int = 0
    doubtful: int = 0
