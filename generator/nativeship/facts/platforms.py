"""Operating systems and architectures, under all their usual spellings."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from nativeship.facts.load import load

SYSTEMS = tuple(load("platforms"))


class Port(NamedTuple):
    """An architecture on one system. A field is empty where there is no such thing."""

    baseline: str
    wheel: str
    runner: str


class System(NamedTuple):
    """An operating system, as `platforms.yaml` describes it."""

    name: str
    title: str
    spellings: tuple[str, ...]
    kernel: str
    binary_format: str
    library: str
    ports: Mapping[str, Port]


class Architecture(NamedTuple):
    """A CPU architecture. `platforms` has the systems that run on it."""

    name: str
    spellings: tuple[str, ...]
    bits: int
    abi: str
    android_triple: str
    gnu_triple: str
    platforms: Mapping[str, Port]

    @property
    def sysroot_triple(self) -> str:
        """Its folder in the NDK's sysroot."""
        return self.android_triple.replace("armv7a", "arm")


@cache
def architectures() -> Mapping[str, Architecture]:
    return {
        name: Architecture(
            name,
            (name, *entry.get("spellings", ())),
            int(entry["bits"]),
            entry.get("abi", ""),
            entry.get("android-triple", ""),
            entry.get("gnu-triple", ""),
            {system.name: system.ports[name] for system in systems().values() if name in system.ports},
        )
        for name, entry in load("architectures").items()
    }


@cache
def systems() -> Mapping[str, System]:
    return {
        name: System(
            name,
            entry["title"],
            (name, *entry.get("spellings", ())),
            entry["kernel"],
            entry["format"],
            entry["library"],
            {
                arch: Port(*(port.get(field, "") for field in Port._fields))
                for arch, port in entry["architectures"].items()
            },
        )
        for name, entry in load("platforms").items()
    }


def system_named(spelling: str) -> str | None:
    return next((system.name for system in systems().values() if spelling.lower() in system.spellings), None)


@cache
def architecture_named(spelling: str) -> Architecture | None:
    wanted = spelling.lower().replace("_", "-")
    for architecture in architectures().values():
        if any(wanted == known.replace("_", "-") for known in architecture.spellings):
            return architecture
    return None


def library_file(name: str, system: str) -> str:
    """The file that holds the shared library `name`."""
    return systems()[system].library.format(name=name)
