"""The keys of each package type."""

from collections.abc import Mapping
from dataclasses import dataclass

from nativeship.core.findings import Place
from nativeship.spec.axes import API, REGISTRY
from nativeship.spec.selector import SELECTOR, Selector
from nativeship.spec.shapes import BOOLEAN, EMPTY, TEXT, ListOf, MapOf, Tagged, key, matching

_RELEASE = matching("a Java release", r"[89]|[1-9][0-9]", "11")


@dataclass(frozen=True, kw_only=True)
class Package:
    place: Place
    type: str = key(TEXT, "`jar`, `aar`, `wheel` or `archive`.")
    variants: Selector | None = key(SELECTOR, "The variants that it ships. Default: all that fit.", None)
    to: tuple[str, ...] | None = key(ListOf(REGISTRY), "Narrows its destinations to these registries.", None)
    extra_files: Mapping[str, str] = key(MapOf(TEXT), "Further files, as `path inside: glob`.", EMPTY)
    channel: str = key(TEXT, "A template that gives it its own folder, GitHub release and index.", "")


@dataclass(frozen=True, kw_only=True)
class MavenPackage(Package):
    coordinates: str = key(TEXT, "Maven's `group:artifact`.")
    from_: str | None = key(TEXT, "A `pom.xml`, which Maven builds once, or a folder of Java sources.", None)
    java_release: str = key(_RELEASE, "The Java release to compile a folder of sources for. Default: 8.", "8")
    loader: bool = key(BOOLEAN, "Add a class that loads the best variant that can run.", False)


@dataclass(frozen=True, kw_only=True)
class Jar(MavenPackage):
    """A main jar, and a jar for each classifier."""

    path: str | None = key(TEXT, "The folder of a variant's files inside the jar.", None)
    main: Selector | None = key(SELECTOR, "The variants in the main jar, whatever `variants` says.", None)
    classes: bool = key(BOOLEAN, "Put the classes in the classifier jars too.", False)


@dataclass(frozen=True, kw_only=True)
class Aar(MavenPackage):
    """An Android library."""

    min_sdk: str | None = key(
        API, "The manifest's `minSdkVersion`. Default: its variants' highest API.", None
    )
    headers: str | None = key(TEXT, "A folder of headers. Adds Prefab, for apps with native code.", None)


@dataclass(frozen=True, kw_only=True)
class Wheel(Package):
    """A wheel for each platform."""

    distribution: str = key(TEXT, "The name on the index. Default: the project's.", "{name}")
    from_: str | None = key(TEXT, "A Python package's folder, or its `pyproject.toml`.", None)
    path: str | None = key(TEXT, "The folder of a variant's files inside the wheel.", None)
    loader: bool = key(BOOLEAN, "Add a module that loads the best variant that can run.", False)
    sdist: bool = key(BOOLEAN, "Make a source distribution too.", False)


@dataclass(frozen=True, kw_only=True)
class Archive(Package):
    """A plain download."""

    file: str = key(TEXT, "Its name, ending in `.zip` or `.tar.gz`.", "{name}-{version}-{classifier}.zip")
    path: str | None = key(TEXT, "The folder of a variant's files inside the archive.", None)


_TYPES = {"jar": Jar, "aar": Aar, "wheel": Wheel, "archive": Archive}
PACKAGE = Tagged(_TYPES, _TYPES.__getitem__)
