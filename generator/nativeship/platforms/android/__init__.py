"""Android."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType, ModuleType

from nativeship.core.yamlfile import Text
from nativeship.facts.android import NdkRelease, default_api, default_ndk, ndk_named, ndks
from nativeship.facts.platforms import architectures
from nativeship.model.platform import Platform
from nativeship.model.variant import Variant
from nativeship.spec.axes import API, PlatformAxis
from nativeship.spec.settings import Layer, Settings
from nativeship.spec.shapes import Invalid, Scalar, key

STLS = ("c++_shared", "c++_static", "none", "system")
# https://developer.android.com/guide/practices/page-sizes
_PAGES_OF_16_KB = ("-Wl,-z,max-page-size=16384", "-Wl,-z,common-page-size=16384")


def _ndk(text: Text) -> str:
    if not ndk_named(text):
        advice = f"use one of {', '.join(ndks())}, or another's full version, as sdkmanager lists it"
        raise Invalid(f"`{text}` is no known NDK", advice)
    return text


def _stl(text: Text) -> str:
    if text not in STLS:
        retired = re.match("gnustl|stlport|gabi", text)
        message = f"no current NDK has `{text}`" if retired else f"`{text}` is no C++ library of the NDK"
        raise Invalid(message, "use `c++_static`, or `c++_shared` if C++ objects cross between libraries")
    return text


@dataclass(frozen=True, kw_only=True)
class AndroidSettings:
    """The settings that only Android variants use."""

    ndk: str | None = key(
        Scalar("an NDK release", _ndk, examples=list(ndks())), "The NDK to build with.", None
    )
    stl: str | None = key(
        Scalar("an NDK C++ library", _stl, enum=list(STLS)),
        "Android's C++ library. Default: `c++_static`.",
        None,
    )


def ndk_of(variant: Variant) -> NdkRelease:
    return ndk_named(variant.settings.of(AndroidSettings).ndk or "") or default_ndk()


class Android(Platform):
    """Android, whose targets name an ABI and an API level."""

    name = "android"
    axes = MappingProxyType(
        {"api": PlatformAxis(API, "The oldest Android API level. Default: 24.", str(default_api()))}
    )
    arch_axis = "abi"
    settings = AndroidSettings
    minimum_key, minimum_title = "api", "API"

    def default_toolchain(self, axes: Mapping[str, str], settings: Layer) -> str:
        return "ndk"

    def wheel_tag(self, variant: Variant) -> str | None:
        abi = self.facts.ports[variant.arch].wheel
        return f"android_{variant.api}_{abi}" if abi else None

    def triple(self, variant: Variant) -> str:
        return architectures()[variant.arch].android_triple

    def id_parts(self, axes: Mapping[str, str], listed: Mapping[str, Sequence[str]]) -> list[str]:
        return [f"api{axes['api']}"] if len(listed["api"]) > 1 else []

    def minimum(self, axes: Mapping[str, str], settings: Settings, portable: bool) -> str:
        return axes["api"]

    def default_settings(self, variant: Variant) -> Mapping[str, str | None]:
        return {"ndk": ndk_of(variant).version}

    def link_flags(self, variant: Variant) -> list[str]:
        return list(_PAGES_OF_16_KB) if architectures()[variant.arch].bits == 64 else []

    def implied_defines(self, variant: Variant) -> Mapping[str, tuple[str, str | None]]:
        levels = ["ANDROID_PLATFORM", "ANDROID_NATIVE_API_LEVEL", "CMAKE_ANDROID_API"]
        stl = variant.settings.of(AndroidSettings).stl
        return {
            **dict.fromkeys(["ANDROID_ABI", "CMAKE_ANDROID_ARCH_ABI"], ("abi", variant.abi)),
            **dict.fromkeys(levels, ("api", variant.minimum)),
            **dict.fromkeys(["ANDROID_STL", "CMAKE_ANDROID_STL_TYPE"], ("stl", stl)),
        }

    def rules(self) -> Sequence[ModuleType]:
        from nativeship.platforms.android import api_level, host_library

        return api_level, host_library


PLATFORM = Android()
