"""The typed model of matrix.yaml. Text values are `Text`, so they know their place."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from nativeship.core.findings import Place, listing
from nativeship.core.yamlfile import Node, Table, respelled
from nativeship.facts.backends import CPU
from nativeship.facts.cpus import BASELINE, canonical_march
from nativeship.facts.platforms import architecture_named
from nativeship.registry import PLATFORMS
from nativeship.spec import axes
from nativeship.spec.axes import NAME
from nativeship.spec.packages import PACKAGE, Package
from nativeship.spec.platforms import DECLARED_PLATFORMS, DeclaredPlatform
from nativeship.spec.publishing import Publish
from nativeship.spec.selector import SELECTOR, Selector
from nativeship.spec.settings import STEPS, TEXTS, Layer, setting_keys
from nativeship.spec.shapes import (
    COUNT,
    EMPTY,
    TEXT,
    Invalid,
    Key,
    ListOf,
    MapOf,
    Record,
    Scalar,
    TextOr,
    Verbatim,
    choice,
    key,
    matching,
    others,
)

STAGES = ("before-build", "beside-build", "after-build", "after-package", "after-publish")
VERSION_PATTERN = r"\d[\w.+-]*"


def _pattern(text: str) -> str:
    try:
        re.compile(text)
    except re.error as error:
        raise Invalid(
            f"this is no regular expression: {error}", "write it as Python's `re` reads it"
        ) from None
    return text


@dataclass(frozen=True, kw_only=True)
class VersionSource:
    """Where the version is kept."""

    from_: str = key(
        TEXT,
        "`git` for the latest release tag, or a file: a POM, `pyproject.toml`, `Cargo.toml`, `meson.build`,"
        " a Python module, or one that holds only the version.",
    )
    pattern: str = key(
        Scalar("a regular expression", _pattern), "Finds it in any file, as its first group.", ""
    )


@dataclass(frozen=True, kw_only=True)
class Developer:
    """Someone that the packages name as their maintainer."""

    name: str = key(TEXT, "A person's or a team's name.")
    email: str = key(TEXT, "Their address.", "")
    url: str = key(TEXT, "Their page.", "")


@dataclass(frozen=True, kw_only=True)
class Project:
    """What the packages say about themselves. Maven Central asks for all of it."""

    place: Place
    name: str = key(matching("a project name", r"[A-Za-z0-9][\w.-]*", "pocketllm"), "Gives `{name}`.")
    version: str | VersionSource = key(
        TextOr(matching("a version", VERSION_PATTERN, "1.4.0"), Record(VersionSource)), "Gives `{version}`."
    )
    description: str = key(TEXT, "One line about it.", "")
    url: str = key(TEXT, "The address of its repository.", "")
    license: str = key(TEXT, "An SPDX expression, such as `MIT`.", "")
    developers: tuple[Developer, ...] = key(
        ListOf(TextOr(Scalar("a name", lambda name: Developer(name=name)), Record(Developer))),
        "Who maintains it.",
        (),
    )


@dataclass(frozen=True, kw_only=True)
class BuildSection:
    """Settings for every variant."""

    settings: Layer = others(setting_keys)


@dataclass(frozen=True, kw_only=True)
class BackendSection:
    """Settings for the variants of one backend."""

    extends: str | None = key(axes.BACKEND, "A backend whose settings and recipe switches it inherits.", None)
    settings: Layer = others(setting_keys)


def _values(axis: Scalar) -> ListOf:
    return ListOf(axis, at_least_one=True)


def _platform_axis_keys() -> dict[str, Key]:
    return {name: Key(name, _values(axis.shape), axis.doc) for name, axis in axes.platform_axes().items()}


@dataclass(frozen=True, kw_only=True)
class Target:
    """Axes, whose lists multiply into variants, and settings for those variants."""

    place: Place
    os: tuple[str, ...] = key(
        _values(axes.OS), f"{listing((f'`{name}`' for name in PLATFORMS), 20, 'or')}, or one of `platforms`."
    )
    abi: tuple[str, ...] = key(_values(axes.ABI), "The architecture, as Android spells it.", ())
    arch: tuple[str, ...] = key(_values(axes.ARCH), "The architecture, in any usual spelling.", ())
    platform_axes: Mapping[str, tuple[str, ...] | None] = others(_platform_axis_keys)
    march: tuple[str, ...] = key(
        _values(axes.MARCH), "The CPU to compile for. Default: `baseline`.", (BASELINE,)
    )
    backend: tuple[str, ...] = key(
        _values(axes.BACKEND), "Built in or under `backends`. Default: `cpu`.", (CPU,)
    )
    axes: Mapping[str, tuple[str, ...]] = key(MapOf(_values(axes.FREE_VALUE), NAME), "Custom axes.", EMPTY)
    exclude: Selector | None = key(SELECTOR, "Combinations to leave out.", None)
    settings: Layer = others(setting_keys)

    def values_of(self, axis: str) -> tuple[str, ...]:
        """The values that it gives for a built-in axis."""
        return {**vars(self), **self.platform_axes}.get(axis) or ()


@dataclass(frozen=True, kw_only=True)
class Override:
    """Settings for the variants that match."""

    match: Selector = key(SELECTOR, "The variants that it applies to.")
    settings: Layer = others(setting_keys)


@dataclass(frozen=True, kw_only=True)
class CustomDevice:
    """A custom Android device: one that is not in the built-in list."""

    name: str = key(TEXT, "What findings call it.")
    abi: tuple[str, ...] = key(_values(axes.ABI), "The ABIs that it runs, the preferred one first.")
    api: str | None = key(axes.API, "Its API level. Default: new enough for any variant.", None)
    features: tuple[str, ...] = key(TEXTS, "Its CPU's features or level, beyond what the ABI guarantees.", ())

    @property
    def arches(self) -> list[str]:
        return [found.name for found in map(architecture_named, self.abi) if found]

    @property
    def feature_names(self) -> list[str]:
        """With a whole march such as `armv8.2-a+dotprod` taken apart."""
        return [
            respelled(each, part)
            for each in self.features
            for part in canonical_march(each).split("+")
            if part
        ]


_GITHUB_JOB_KEYS = {
    name: Key(name, STEPS if name == "steps" else Verbatim(), "As in a GitHub workflow.")
    for name in (
        *("name", "needs", "if", "runs-on", "permissions", "environment", "concurrency", "outputs", "env"),
        *("defaults", "steps", "timeout-minutes", "strategy", "continue-on-error", "container", "services"),
        *("uses", "with", "secrets"),
    )
}


@dataclass(frozen=True, kw_only=True)
class Job:
    """A custom job. Its other keys are GitHub's own; checkout and `runs-on` have defaults."""

    place: Place
    stage: str = key(choice(*STAGES), "When it runs. The stages before publishing gate it.")
    artifact: str | None = key(TEXT, "A path that the job fills, restored there in later jobs.", None)
    variants: Selector | None = key(
        SELECTOR, "Makes one job for each of these variants, on its runner.", None
    )
    github: Mapping[str, Node | tuple[Node, ...]] = others(_GITHUB_JOB_KEYS.copy)


@dataclass(frozen=True, kw_only=True)
class Packaging:
    """Settings for the workflow's `package` job. CI only."""

    setup: tuple[Table, ...] = key(STEPS, "Workflow steps before packaging.", ())
    jdk: str | None = key(
        matching("a JDK version", r"\d+(\.\d+){0,2}", "21"),
        "The Temurin JDK to install. Default: the oldest of the runner's that the project can use.",
        None,
    )
    timeout_minutes: int = key(COUNT, "The job's time limit. Default: 60.", 60)


@dataclass(frozen=True, kw_only=True)
class Spec:
    """The top level of `matrix.yaml`."""

    place: Place
    project: Project = key(Record(Project), "The library's name, version and credits.")
    tool: str | None = key(
        TEXT, "How runners get nativeship: a pip requirement, or a path in the repository.", None
    )
    build: BuildSection = key(Record(BuildSection), "Settings for every variant.", factory=BuildSection)
    backends: Mapping[str, BackendSection | None] = key(
        MapOf(Record(BackendSection), axes.BACKEND, nullable=True), "Settings by backend name.", EMPTY
    )
    platforms: Mapping[str, DeclaredPlatform | None] = key(
        DECLARED_PLATFORMS, "Systems that nativeship does not know, by name.", EMPTY
    )
    targets: tuple[Target, ...] = key(ListOf(Record(Target), at_least_one=True), "What to build.")
    overrides: tuple[Override, ...] = key(
        ListOf(Record(Override)), "Settings by selector, applied in order.", ()
    )
    names: Mapping[str, Mapping[str, Mapping[str, str]]] = key(
        MapOf(MapOf(MapOf(TEXT), NAME), NAME),
        "Custom placeholders: `OS: {os: {android: Linux-Android}}` gives `{OS}`. Other values pass through.",
        EMPTY,
    )
    devices: tuple[str | CustomDevice, ...] = key(
        ListOf(TextOr(Scalar("a known device"), Record(CustomDevice))),
        "Devices that must be able to run it.",
        (),
    )
    packages: Mapping[str, Package] = key(MapOf(PACKAGE, NAME), "What to ship, by name.", EMPTY)
    packaging: Packaging = key(Record(Packaging), "Settings for the `package` job.", factory=Packaging)
    jobs: Mapping[str, Job] = key(MapOf(Record(Job), NAME), "Custom jobs, by name.", EMPTY)
    publish: Publish = key(Record(Publish), "When and where to publish.", factory=Publish)


SPEC = Record(Spec)
