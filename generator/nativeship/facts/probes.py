"""How a program learns at run time whether its CPU has a feature."""

from typing import NamedTuple

from nativeship.facts.load import load

_REGISTERS = ("eax", "ebx", "ecx", "edx")


class Cpuid(NamedTuple):
    """`register` counts from eax. `state` has the bits of XCR0 that the system must have enabled."""

    leaf: int
    subleaf: int
    register: int
    bit: int
    state: int


class Probe(NamedTuple):
    """`hotspot` is the name of a JVM option and its least value."""

    cpuinfo: str
    hwcap: int | None
    cpuid: Cpuid | None
    hotspot: tuple[str, ...]


def probe(arch: str, feature: str) -> Probe:
    entry = load("probes").get(arch, {}).get(feature, {})
    cpuid = None
    if "cpuid" in entry:
        leaf, subleaf, register, bit = entry["cpuid"].split()
        state = int(entry.get("state", "0"), 0)
        cpuid = Cpuid(int(leaf, 0), int(subleaf), _REGISTERS.index(register), int(bit), state)
    hwcap = int(entry["hwcap"]) if "hwcap" in entry else None
    return Probe(entry.get("cpuinfo", feature), hwcap, cpuid, tuple(entry.get("hotspot", "").split()))
