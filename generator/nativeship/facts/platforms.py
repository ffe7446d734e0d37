"""Operating systems and architectures, under all their usual spellings."""

from collections.abc import Mapping
from functools import cache
from types import MappingProxyType
from typing import NamedTuple

from nativeship.facts.load import load

SYSTEMS = tuple(load("platforms"))


class Port(NamedTuple):
    """An architecture on one system. `platforms.yaml` explains its fields, which may be empty."""

    baseline: str = ""
    wheel: str = ""
    runner: str = ""
    toolchain: str = ""
    minimum: str = ""


class System(NamedTuple):
    """An operating system, as `platforms.yaml` describes it."""

    name: str
    title: str
    spellings: tuple[str, ...]
    kernel: str
    binary_format: str
    library: str
    triple: str
    ports: Mapping[str, Port]
    runtimes: tuple[str, ...] = ()

    def library_file(self, name: str) -> str:
        return self.library.replace("{name}", name)


class Architecture(NamedTuple):
    """A CPU architecture. `architectures.yaml` explains its fields; `platforms` has its systems."""

    name: str
    spellings: tuple[str, ...]
    bits: int = 0
    abi: str = ""
    android_triple: str = ""
    gnu_triple: str = ""
    debian: str = ""
    gnu_flags: tuple[str, ...] = ()
    uname: str = ""
    platforms: Mapping[str, Port] = MappingProxyType({})

    @property
    def cpu(self) -> str:
        """The first part of its GNU triples."""
        return self.gnu_triple.partition("-")[0] or self.name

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
            entry.get("debian", name),
            tuple(entry.get("gnu-flags", ())),
            entry.get("uname", name),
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
            entry["triple"],
            {
                arch: Port(*(port.get(field, "") for field in Port._fields))
                for arch, port in entry["architectures"].items()
            },
            tuple(entry.get("runtimes", ())),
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


def architecture_of(name: str) -> Architecture:
    """The architecture of a variant. Of one that only a declared platform has, just the name is known."""
    return architectures().get(name) or Architecture(name, (name,), uname=name)


def library_file(name: str, system: str) -> str:
    """The file that holds the shared library `name`."""
    return systems()[system].library_file(name)
