"""NDK releases, API levels and the libraries that Android supplies."""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from nativeship.facts.load import load

FIRST_64_BIT_API = 21


class NdkRelease(NamedTuple):
    """An NDK release. `version` is what sdkmanager installs; `max_api` is None for an unknown release."""

    version: str
    min_api: int
    max_api: int | None

    @property
    def major(self) -> int:
        return int(self.version.partition(".")[0])


@cache
def ndks() -> Mapping[str, NdkRelease]:
    return {
        name: NdkRelease(entry["version"], int(entry["min-api"]), int(entry["max-api"]))
        for name, entry in load("android")["ndks"].items()
    }


def ndk_named(spelling: str) -> NdkRelease | None:
    """The release meant by `r27d`, `r27`, `27` or a full version, which need not be a known one."""
    same_major = None
    for name, ndk in ndks().items():
        if spelling.lower().removeprefix("r") in (name[1:], str(ndk.major), ndk.version):
            return ndk
        if spelling.startswith(f"{ndk.major}."):
            same_major = ndk
    if re.fullmatch(r"\d{2}\.\d+\.\d+", spelling):
        return (same_major or NdkRelease(spelling, 21, None))._replace(version=spelling)
    return None


def default_ndk() -> NdkRelease:
    return ndks()[load("android")["default-ndk"]]


def default_api() -> int:
    return int(load("android")["default-api"])


@cache
def system_libraries() -> Mapping[str, int]:
    """The first API level of each, by file name."""
    return {f"lib{name}.so": int(api) for name, api in load("android")["system-libraries"].items()}
