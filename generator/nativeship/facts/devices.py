"""Android devices, by what their CPUs can run."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from nativeship.facts.cpus import parse_march
from nativeship.facts.load import load
from nativeship.facts.platforms import architecture_named

_DEFAULT_ABIS = ("arm64-v8a", "armeabi-v7a")


class Device(NamedTuple):
    """An Android device.

    `features` has its CPU features by architecture, the preferred one first. `api` is None if it runs any
    level.
    """

    name: str
    features: Mapping[str, frozenset[str]]
    api: int | None = None
    cores: str = ""


def device_names() -> list[str]:
    return [*load("devices")["devices"], *load("devices")["socs"]]


def example_devices() -> list[Device]:
    return list(filter(None, map(device_named, load("devices")["examples"])))


def device_named(spelling: str) -> Device | None:
    """A phone or an SoC. `Pixel 4a` is `pixel-4a`."""
    name = re.sub(r"[\s_]+", "-", spelling.strip().lower())
    if name not in device_names():
        return None
    entry = load("devices")["devices"].get(name, {"socs": [name]})
    first, *others = map(_features_by_arch, entry["socs"])
    shared = {
        arch: features.intersection(*(other[arch] for other in others)) for arch, features in first.items()
    }
    cores = load("devices")["socs"][entry["socs"][0]]["cores"]
    return Device(name, shared, int(entry["api"]) if "api" in entry else None, cores)


def _features_by_arch(soc: str) -> dict[str, frozenset[str]]:
    entry = load("devices")["socs"][soc]
    native, *further = (
        arch.name for arch in map(architecture_named, entry.get("abis", _DEFAULT_ABIS)) if arch
    )
    marches = {native: entry["cpu"], **dict.fromkeys(further, load("devices")["aarch32"])}
    return {arch: parse_march(arch, march).features for arch, march in marches.items()}
