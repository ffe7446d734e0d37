"""A system that the spec declares under `platforms`."""

from collections.abc import Iterator, Mapping

from nativeship.core.findings import Finding, listing
from nativeship.core.yamlfile import places_of
from nativeship.facts.platforms import Port, System, architectures
from nativeship.model.platform import Platform
from nativeship.model.variant import Variant
from nativeship.registry import PLATFORMS
from nativeship.spec.platforms import DeclaredPlatform
from nativeship.spec.settings import Layer


class Declared(Platform):
    """A system of which nativeship knows only the names. The user's `command` does the rest."""

    is_declared = True
    strip_options = ()

    def __init__(self, name: str, declared: DeclaredPlatform) -> None:
        self.name = name
        arches = (*architectures(), *declared.architectures)
        self._facts = System(
            name=name,
            title=name,
            spellings=(name, *(spelling.lower() for spelling in declared.spellings)),
            kernel="",
            binary_format="",
            library=declared.library,
            triple=f"{{cpu}}-unknown-{name}",
            ports={arch: Port(wheel=declared.wheel_tags.get(arch, "")) for arch in arches},
        )

    @property
    def facts(self) -> System:
        return self._facts

    def default_toolchain(self, axes: Mapping[str, str], settings: Layer) -> str:
        return "host"

    def wheel_tag(self, variant: Variant) -> str | None:
        return self.facts.ports[variant.arch].wheel or None

    def faults(self, variant: Variant) -> Iterator[Finding]:
        if missing := [f"`{key}`" for key in ("command", "runner") if not getattr(variant.settings, key)]:
            message = f"{self.name} is a declared platform, so its targets need {listing(missing)}"
            advice = "give the `command` that builds it, and the label of a `runner` on which that works"
            yield Finding("invalid-target", message, places_of(variant.os), advice)


def platform_named(name: str, declared: Mapping[str, DeclaredPlatform | None]) -> Platform:
    """A built-in platform, or one of the spec's `platforms`."""
    return PLATFORMS[name] if name in PLATFORMS else Declared(name, declared[name] or DeclaredPlatform())
