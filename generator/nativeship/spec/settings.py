"""Build settings, and how their layers combine."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

from nativeship.core.yamlfile import Node, Table
from nativeship.facts.load import DATA
from nativeship.registry import BACKENDS, BUILD_SYSTEMS, PLATFORMS, TOOLCHAINS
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
    Schema,
    choice,
    key,
    keys_of,
    matching,
    mismatch,
)

Layer = Mapping[str, Any]
"""The settings that one part of the spec gives, by attribute. None clears a setting."""

T = TypeVar("T")

RECIPES = DATA / "recipes"


class _Step:
    """The shape of a workflow step."""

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
_DEFINE = matching("a CMake variable", r"[\w./+][\w./+-]*(:[\w.-]+)?", "BUILD_TESTING")
_VARIABLE = matching("an environment variable", r"[A-Za-z_]\w*", "CC")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How a variant is built. Valid under `build`, a backend, a target and an override."""

    source: str = key(TEXT, "The folder of the build system's main file. Default: that of the spec.", ".")
    system: str = key(
        choice(*(name for name in BUILD_SYSTEMS if name != "command")),
        "The project's build system. Default: `cmake`. A `command` replaces it.",
        "cmake",
    )
    recipe: str | None = key(
        choice(*sorted(path.stem for path in RECIPES.glob("*.yaml"))),
        "Sets that project's own CMake switches for each backend and march.",
        None,
    )
    defines: Mapping[str, str] = key(
        MapOf(TEXT, _DEFINE, nullable=True),
        "CMake variables or Meson options. Each arrives exactly as typed.",
        EMPTY,
    )
    cflags: tuple[str, ...] = key(TEXTS, "C and C++ compiler flags, one argument an item.", ())
    ldflags: tuple[str, ...] = key(TEXTS, "Linker flags, one argument an item.", ())
    env: Mapping[str, str] = key(MapOf(TEXT, _VARIABLE, nullable=True), "The build's environment.", EMPTY)
    libraries: tuple[str, ...] = key(
        TEXTS, "Names or globs of the libraries that the build must yield. Default: all shared ones.", ()
    )
    files: tuple[str, ...] = key(TEXTS, "Globs of further files to ship, from `{build}`.", ())
    command: tuple[str, ...] = key(
        TEXTS,
        "An argument list that builds in place of `system`. It leaves its files in `{out}`.",
        (),
        replaces=True,
    )
    toolchain: str | None = key(
        choice(*TOOLCHAINS),
        "What compiles it, or `none` for a `command` that brings its own. Default: follows from the target.",
        None,
    )
    runner: tuple[str, ...] = key(TEXTS, "The GitHub runner's label, or its labels.", (), replaces=True)
    container: str | None = key(
        TEXT, "An image that the build's commands run in, through `docker run`.", None
    )
    timeout_minutes: int = key(COUNT, "The time limit of the variant's build in CI. Default: 90.", 90)
    group: str | None = key(
        TEXT,
        "Such as `{os}-{arch}`. Variants with one value, runner and steps share a job and a compiler cache.",
        None,
    )
    baseline: str | None = key(MARCH, "What `march: baseline` means. Default: what the ABI guarantees.", None)
    external: tuple[str, ...] = key(TEXTS, "Names or globs of libraries that the user's system supplies.", ())
    dispatch: tuple[str, ...] = key(TEXTS, "CPU features that the code tests for before it uses them.", ())
    setup: tuple[Table, ...] = key(STEPS, "Workflow steps before the build. CI only.", ())
    after: tuple[Table, ...] = key(STEPS, "Workflow steps after the build. CI only.", ())
    prepare: str | None = key(
        TEXT,
        "A script that runs where the build does, and sets its variables: bash, or a `.bat` or `.ps1`.",
        None,
    )
    test: tuple[str, ...] = key(TEXTS, "An argument list that tests the build.", (), replaces=True)
    sign: tuple[str, ...] = key(
        TEXTS, "An argument list that signs a binary. In CI, only runs that publish sign.", (), replaces=True
    )
    sign_secrets: tuple[str, ...] = key(
        ListOf(_VARIABLE), "The GitHub secrets that `sign` reads from its environment.", ()
    )
    inputs: tuple[str, ...] = key(
        TEXTS, "Globs of the tracked files that the build reads. Other changes start no build.", ()
    )
    id: str | None = key(TEXT, "Another id for the variant.", None)
    classifier: str | None = key(
        TEXT, "Another Maven classifier. Variants that have the same share a jar.", None
    )
    publish: bool = key(BOOLEAN, "`false` makes a build that jobs can select and packages cannot.", True)

    specific: Layer = field(default_factory=dict)
    """The given settings that a platform, a build system or a backend declares. Read them with `of`."""

    @classmethod
    def from_layer(cls, layer: Layer) -> "Settings":
        common = cls.__dataclass_fields__
        specific = {name: value for name, value in layer.items() if name not in common}
        return cls(**{name: value for name, value in layer.items() if name in common}, specific=specific)

    def of(self, declared: type[T]) -> T:
        """The settings that this dataclass declares, with its defaults."""
        names = declared.__annotations__
        return declared(**{name: value for name, value in self.specific.items() if name in names})

    def by_name(self) -> dict[str, Any]:
        """Every setting that has a value here, by attribute."""
        return {name: value for name, value in vars(self).items() if name != "specific"} | dict(self.specific)


@cache
def setting_keys() -> Mapping[str, Key]:
    declared = [
        Settings,
        *(
            each.settings
            for kind in (BUILD_SYSTEMS, PLATFORMS, BACKENDS)
            for each in kind.values()
            if each.settings
        ),
    ]
    return {name: key for model in declared for name, key in keys_of(model).items()}


@cache
def _replaced_lists() -> set[str]:
    return {each.attribute for each in setting_keys().values() if each.replaces}


def merge(layers: Iterable[Layer]) -> dict[str, Any]:
    """Combine layers of settings. Mappings merge, lists append, scalars replace and None clears."""
    merged: dict[str, Any] = {}
    for layer in layers:
        for name, value in layer.items():
            if value is None:
                merged.pop(name, None)
            elif isinstance(value, Mapping):
                merged[name] = _joined(merged.get(name, {}), value)
            elif isinstance(value, tuple) and name not in _replaced_lists():
                merged[name] = merged.get(name, ()) + value
            else:
                merged[name] = value
    return merged


def _joined(earlier: Mapping[str, str], later: Mapping[str, str | None]) -> dict[str, str]:
    """Two mappings merged, where `NAME:BOOL` and `NAME` count as one key."""
    names = {entry.partition(":")[0] for entry in later}
    kept = {
        entry: value
        for entry, value in earlier.items()
        if entry in later or entry.partition(":")[0] not in names
    }
    return {entry: value for entry, value in {**kept, **later}.items() if value is not None}
