"""How a program learns at run time whether its CPU has a feature, and its driver a device."""

from typing import NamedTuple

from nativeship.facts.load import load

_REGISTERS = ("eax", "ebx", "ecx", "edx")


class Cpuid(NamedTuple):
    """A bit of CPUID. `register` counts from eax; `state` has the bits of XCR0 that must be enabled."""

    leaf: int
    subleaf: int
    register: int
    bit: int
    state: int


class Probe(NamedTuple):
    """The places that report a CPU feature. `hotspot` is the name of a JVM option and its least value."""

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


def driver_library(backend: str, system: str) -> str:
    """The library through which a loader asks the backend's driver for a device. Empty if there is none."""
    names: dict[str, str] = load("loaders")["drivers"].get(backend, {})
    return names.get(system, names.get("default", ""))
