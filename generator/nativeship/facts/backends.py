"""What each built-in backend needs from the system that runs it."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from nativeship.facts.load import load
from nativeship.facts.platforms import SYSTEMS

CPU = "cpu"


class BuiltinBackend(NamedTuple):
    """A backend, as `backends.yaml` describes it.

    `vendor_library` is what an Android app must declare before it may load the driver.
    """

    name: str
    title: str
    libraries: tuple[str, ...]
    vendor_library: str
    min_api: int
    systems: tuple[str, ...]
    traces: tuple[str, ...]
    entry_point: str
    loader_traces: tuple[str, ...]
    ships_on: tuple[str, ...]


@cache
def builtin_backends() -> Mapping[str, BuiltinBackend]:
    return {
        name: BuiltinBackend(
            name,
            entry.get("title", name.upper()),
            tuple(entry.get("libraries", ())),
            entry.get("vendor-library", ""),
            int(entry.get("min-api", 0)),
            tuple(each for each in entry.get("systems", SYSTEMS) if each not in entry.get("not-on", ())),
            tuple(entry.get("traces", ())),
            entry.get("entry-point", ""),
            tuple(entry.get("loader-traces", ())),
            tuple(entry.get("ships-on", ())),
        )
        for name, entry in load("backends").items()
    }


def driver_named(library: str) -> BuiltinBackend | None:
    """The backend whose driver supplies this library."""
    from nativeship.facts.systems import matches

    return next((each for each in builtin_backends().values() if matches(library, each.libraries)), None)
