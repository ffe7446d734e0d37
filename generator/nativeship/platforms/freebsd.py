"""FreeBSD."""

from collections.abc import Mapping
from dataclasses import dataclass

from nativeship.facts.load import numbers
from nativeship.model.platform import Platform
from nativeship.model.variant import Variant
from nativeship.spec.settings import Layer, Settings
from nativeship.spec.shapes import key, matching


@dataclass(frozen=True, kw_only=True)
class FreeBsdSettings:
    """The settings that only FreeBSD variants use."""

    freebsd: str | None = key(
        matching("a FreeBSD version", r"\d{2}(\.\d)?", "14.0"),
        "The oldest FreeBSD that it must run on. Default: 14.0.",
        None,
    )


class FreeBsd(Platform):
    """FreeBSD. GitHub has no runner for it, so zig builds for it unless the spec names a runner."""

    name = "freebsd"
    settings = FreeBsdSettings
    minimum_key, minimum_title = "freebsd", "FreeBSD"
    own_folder = "$ORIGIN"
    library_path_variable = "LD_LIBRARY_PATH"

    def default_toolchain(self, axes: Mapping[str, str], settings: Layer) -> str:
        return "host" if settings.get("runner") else "zig"

    def wheel_tag(self, variant: Variant) -> str:
        # pip takes the tag from `uname`, as in freebsd_14_0_release_amd64: see sysconfig.get_platform.
        major, minor = numbers(str(variant.minimum))
        return f"freebsd_{major}_{minor}_release_{self.facts.ports[variant.arch].wheel}"

    def triple(self, variant: Variant) -> str:
        return f"{super().triple(variant)}{variant.minimum}"

    def minimum(self, axes: Mapping[str, str], settings: Settings, portable: bool) -> str:
        return settings.of(FreeBsdSettings).freebsd or self.facts.ports[axes["arch"]].minimum


PLATFORM = FreeBsd()
