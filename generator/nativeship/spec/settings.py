"""Build settings, and how their layers combine."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from nativeship.core.yamlfile import Node, Table, Text
from nativeship.facts.android import ndk_named, ndks
from nativeship.facts.load import DATA
from nativeship.spec.axes import MARCH
from nativeship.spec.shapes import (
    BOOLEAN,
    COUNT,
    EMPTY,
    TEXT,
    Invalid,
    Key,
    ListOf,
    MapOf,
    Reading,
    Scalar,
    Schema,
    choice,
    key,
    keys_of,
    matching,
    mismatch,
)

Layer = Mapping[str, Any]
"""The settings that one part of the spec gives, by attribute. None clears a setting."""

RECIPES = DATA / "recipes"
STLS = ("c++_shared", "c++_static", "none", "system")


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


class _Step:
    label = "a workflow step"

    def read(self, node: Node, reading: Reading) -> Table:
        if not isinstance(node, Table):
            raise Invalid(str(mismatch(node, self)), "write `- run: COMMAND` or `- uses: ACTION`")
        if ("run" in node) == ("uses" in node):
            raise Invalid("a step needs either `run` or `uses`", "give exactly one of them")
        return node

    def schema(self, definitions: Schema) -> Schema:
        return {"type": "object", "oneOf": [{"required": ["run"]}, {"required": ["uses"]}]}


STEPS = ListOf(_Step())
TEXTS = ListOf(TEXT)
_SYSTEM_VERSION = r"\d{1,3}(\.\d{1,3}){0,2}"
_DEFINE = matching("a CMake variable", r"[\w./+][\w./+-]*(:[A-Z]+)?", "BUILD_TESTING")
_VARIABLE = matching("an environment variable", r"[A-Za-z_]\w*", "CC")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How a variant is built. Valid under `build`, a backend, a target and an override."""

    source: str = key(TEXT, "The folder that holds `CMakeLists.txt`. Default: the repository's root.", ".")
    recipe: str | None = key(
        choice(*sorted(path.stem for path in RECIPES.glob("*.yaml"))),
        "Sets that project's own CMake switches for each backend and march.",
        None,
    )
    defines: Mapping[str, str] = key(
        MapOf(TEXT, _DEFINE, nullable=True), "CMake variables. Each reaches CMake exactly as typed.", EMPTY
    )
    cflags: tuple[str, ...] = key(TEXTS, "C and C++ compiler flags, one argument an item.", ())
    ldflags: tuple[str, ...] = key(TEXTS, "Linker flags, one argument an item.", ())
    env: Mapping[str, str] = key(MapOf(TEXT, _VARIABLE, nullable=True), "The build's environment.", EMPTY)
    generator: str | None = key(TEXT, "The CMake generator. Default: Ninja.", None)
    cmake_targets: tuple[str, ...] = key(
        TEXTS, "The CMake targets to build. Default: those that yield the `libraries`, or all.", ()
    )
    libraries: tuple[str, ...] = key(
        TEXTS, "Names or globs of the libraries that the build must yield. Default: all shared ones.", ()
    )
    files: tuple[str, ...] = key(TEXTS, "Globs of further files to ship, from `{build}`.", ())
    command: tuple[str, ...] = key(
        TEXTS,
        "An argument list, run from the repository's root in place of CMake. It leaves its files in `{out}`.",
        (),
        replaces=True,
    )
    toolchain: str | None = key(
        choice("host", "msvc", "ndk", "cross", "zig"),
        "What compiles it. Default: follows from the target.",
        None,
    )
    ndk: str | None = key(
        Scalar("an NDK release", _ndk, examples=list(ndks())), "The NDK to build with.", None
    )
    stl: str | None = key(
        Scalar("an NDK C++ library", _stl, enum=list(STLS)),
        "Android's C++ library. Default: `c++_static`.",
        None,
    )
    runner: tuple[str, ...] = key(TEXTS, "The GitHub runner's label, or its labels.", (), replaces=True)
    container: str | None = key(
        TEXT, "An image that the build's commands run in, through `docker run`.", None
    )
    timeout_minutes: int = key(COUNT, "The time limit of the variant's job. Default: 90.", 90)
    glibc: str | None = key(
        matching("a glibc version", r"2\.\d{1,3}", "2.28"),
        "The oldest glibc that it must run on. Default: 2.28 for a variant in a wheel, else the runner's.",
        None,
    )
    macos: str | None = key(
        matching("a macOS version", _SYSTEM_VERSION, "13.0"), "The oldest macOS that it must run on.", None
    )
    baseline: str | None = key(MARCH, "What `march: baseline` means. Default: what the ABI guarantees.", None)
    external: tuple[str, ...] = key(TEXTS, "Names or globs of libraries that the user's system supplies.", ())
    dispatch: tuple[str, ...] = key(TEXTS, "CPU features that the code tests for before it uses them.", ())
    setup: tuple[Table, ...] = key(STEPS, "Workflow steps before the build. CI only.", ())
    after: tuple[Table, ...] = key(STEPS, "Workflow steps after the build. CI only.", ())
    prepare: str | None = key(TEXT, "A bash script that is sourced where the build runs.", None)
    test: tuple[str, ...] = key(TEXTS, "An argument list that tests the build.", (), replaces=True)
    inputs: tuple[str, ...] = key(
        TEXTS, "Globs of the tracked files that the build reads. Other changes start no build.", ()
    )
    id: str | None = key(TEXT, "Another id for the variant.", None)
    classifier: str | None = key(
        TEXT, "Another Maven classifier. Variants that have the same share a jar.", None
    )
    publish: bool = key(BOOLEAN, "`false` makes a build that jobs can select and packages cannot.", True)


SETTING_KEYS = keys_of(Settings)
_REPLACED = {each.attribute for each in SETTING_KEYS.values() if each.replaces}


def setting_keys() -> Mapping[str, Key]:
    return SETTING_KEYS


def merge(layers: Iterable[Layer]) -> dict[str, Any]:
    """Maps merge, lists append, scalars replace and None clears."""
    merged: dict[str, Any] = {}
    for layer in layers:
        for name, value in layer.items():
            if value is None:
                merged.pop(name, None)
            elif isinstance(value, Mapping):
                merged[name] = _joined(merged.get(name, {}), value)
            elif isinstance(value, tuple) and name not in _REPLACED:
                merged[name] = merged.get(name, ()) + value
            else:
                merged[name] = value
    return merged


def _joined(earlier: Mapping[str, str], later: Mapping[str, str | None]) -> dict[str, str]:
    """`NAME:BOOL` and `NAME` are one define."""
    names = {entry.partition(":")[0] for entry in later}
    kept = {
        entry: value
        for entry, value in earlier.items()
        if entry in later or entry.partition(":")[0] not in names
    }
    return {entry: value for entry, value in {**kept, **later}.items() if value is not None}
