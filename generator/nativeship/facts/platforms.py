"""Operating systems and architectures, under all their usual spellings."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from nativeship.facts.load import load

SYSTEMS = ("android", "linux", "macos", "windows")
_SYSTEM_SPELLINGS = {"darwin": "macos", "mac": "macos", "macosx": "macos", "osx": "macos", "win": "windows"}


class Platform(NamedTuple):
    """An architecture on one system. Fields are empty where there is no such thing."""

    baseline: str
    wheel: str


class Architecture(NamedTuple):
    name: str
    spellings: tuple[str, ...]
    bits: int
    abi: str
    android_triple: str
    gnu_triple: str
    platforms: Mapping[str, Platform]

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
            {
                system: Platform(platform.get("baseline", ""), platform.get("wheel", ""))
                for system, platform in entry["platforms"].items()
            },
        )
        for name, entry in load("architectures").items()
    }


def system_named(spelling: str) -> str | None:
    name = _SYSTEM_SPELLINGS.get(spelling.lower(), spelling.lower())
    return name if name in SYSTEMS else None


@cache
def architecture_named(spelling: str) -> Architecture | None:
    wanted = spelling.lower().replace("_", "-")
    for architecture in architectures().values():
        if any(wanted == known.replace("_", "-") for known in architecture.spellings):
            return architecture
    return None


def library_file(name: str, system: str) -> str:
    """The file that holds the shared library `name`."""
    return {"windows": f"{name}.dll", "macos": f"lib{name}.dylib"}.get(system, f"lib{name}.so")
