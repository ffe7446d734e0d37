"""macOS."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePath

from nativeship.facts.load import numbers
from nativeship.model.defines import named_compiler
from nativeship.model.platform import Platform
from nativeship.model.variant import Variant
from nativeship.spec.settings import Layer, Settings
from nativeship.spec.shapes import key, matching

_SYSTEM_VERSION = r"\d{1,3}(\.\d{1,3}){0,2}"
_APPLE_ARCHITECTURES = {"aarch64": ["arm64"], "x86_64": ["x86_64"], "universal2": ["arm64", "x86_64"]}
_LAST_BEFORE_YEAR_NUMBERS, _FIRST_YEAR_NUMBER = 15, 26


@dataclass(frozen=True, kw_only=True)
class MacosSettings:
    """The settings that only macOS variants use."""

    macos: str | None = key(
        matching("a macOS version", _SYSTEM_VERSION, "13.0"), "The oldest macOS that it must run on.", None
    )


class Macos(Platform):
    """macOS, where one machine builds for every architecture."""

    name = "macos"
    settings = MacosSettings
    minimum_key, minimum_title = "macos", "macOS"
    own_folder = "@loader_path"
    library_path_variable = "DYLD_LIBRARY_PATH"
    strip_options = ("-S", "-x")

    def default_toolchain(self, axes: Mapping[str, str], settings: Layer) -> str:
        return "host"

    def wheel_tag(self, variant: Variant) -> str:
        major, minor = tagged_macos(str(variant.minimum), variant.arch)
        return f"macosx_{major}_{minor}_{self.facts.ports[variant.arch].wheel}"

    def triple(self, variant: Variant) -> str:
        # No triple names two architectures, and every current Mac runs aarch64.
        return super().triple(variant).replace("universal2", "aarch64")

    def minimum(self, axes: Mapping[str, str], settings: Settings, portable: bool) -> str:
        return settings.of(MacosSettings).macos or self.facts.ports[axes["arch"]].minimum

    def target_flags(self, variant: Variant) -> list[str]:
        return [flag for name in _APPLE_ARCHITECTURES[variant.arch] for flag in ("-arch", name)]

    def compile_flags(self, variant: Variant) -> list[str]:
        # Clang only warns of a call that the oldest macOS lacks, and the program then crashes there:
        # https://clang.llvm.org/docs/LanguageExtensions.html#objective-c-available. GCC has no such option.
        compilers = (PurePath(named_compiler(variant, language) or "").name for language in ("C", "CXX"))
        is_gcc = any(re.search(r"\b(gcc|g\+\+)-\d", name) for name in compilers)
        return [] if is_gcc else ["-Werror=unguarded-availability"]

    def environment(self, variant: Variant) -> Mapping[str, str]:
        return {"MACOSX_DEPLOYMENT_TARGET": str(variant.minimum)}

    def cmake_variables(self, variant: Variant) -> Mapping[str, str]:
        return {
            "CMAKE_OSX_ARCHITECTURES": ";".join(_APPLE_ARCHITECTURES[variant.arch]),
            "CMAKE_OSX_DEPLOYMENT_TARGET": str(variant.minimum),
            "CMAKE_MACOSX_RPATH": "ON",
        }

    def implied_defines(self, variant: Variant) -> Mapping[str, tuple[str, str | None]]:
        return {"CMAKE_OSX_DEPLOYMENT_TARGET": ("macos", variant.minimum)}


def tagged_macos(macos: str, arch: str) -> tuple[int, int]:
    """The version in a wheel's tag. From macOS 11 on that is a major version, so 13.3 is tagged 14."""
    major, minor = max(numbers(macos)[:2], (11, 0) if arch == "aarch64" else (0, 0))
    if major < 11 or minor == 0:
        return major, minor
    return (_FIRST_YEAR_NUMBER if major == _LAST_BEFORE_YEAR_NUMBERS else major + 1), 0


PLATFORM = Macos()
