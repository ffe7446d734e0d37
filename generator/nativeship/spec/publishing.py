"""The keys under `publish`."""

from collections.abc import Mapping
from dataclasses import dataclass

from nativeship.core.findings import Place
from nativeship.spec.axes import NAME, REGISTRY
from nativeship.spec.settings import TEXTS
from nativeship.spec.shapes import BOOLEAN, EMPTY, TEXT, ListOf, MapOf, Record, choice, key, matching


@dataclass(frozen=True, kw_only=True)
class Trigger:
    """When snapshots or releases are published, and where to."""

    place: Place
    to: tuple[str, ...] = key(ListOf(REGISTRY, at_least_one=True), "The registries to publish to.")
    branch: tuple[str, ...] = key(TEXTS, "Branches whose pushes publish. Default for snapshots: `main`.", ())
    tags: tuple[str, ...] = key(TEXTS, "Globs of tags that publish. Default for releases: `v*`.", ())
    manual: bool = key(BOOLEAN, "Publish only on a dispatch from a matching ref.", False)
    environment: str | None = key(
        TEXT, "The GitHub environment that holds the secrets. Default: `snapshot` or `release`.", None
    )
    if_: str | None = key(TEXT, "A GitHub expression that must also hold.", None)


@dataclass(frozen=True, kw_only=True)
class OwnRegistry:
    """A registry of your own. Its credentials are `<NAME>_USERNAME` and `<NAME>_PASSWORD`."""

    place: Place
    type: str = key(choice("maven", "central", "pypi", "github"), "The protocol that it speaks.")
    url: str = key(TEXT, "Its address. `${VAR}` reads the environment; in CI, a repository variable.")
    read_url: str = key(
        TEXT, "For `pypi` and `central`: where its index or its published files are served.", ""
    )
    pypi_rules: bool | None = key(
        BOOLEAN,
        "For `pypi`: whether PyPI's rules hold. Default: if `url` is a bare host or ends in `/legacy/`.",
        None,
    )


@dataclass(frozen=True, kw_only=True)
class Publish:
    """Where packages go."""

    snapshot: Trigger | None = key(Record(Trigger), "Development builds.", None)
    release: Trigger | None = key(Record(Trigger), "Releases.", None)
    registries: Mapping[str, OwnRegistry] = key(MapOf(Record(OwnRegistry), NAME), "Own registries.", EMPTY)
    size_limits: Mapping[str, str] = key(
        MapOf(matching("a size in MiB", r"[1-9]\d{0,6}", "250"), NAME),
        "By registry, the largest upload that it takes from you in MiB, where that is not the usual one.",
        EMPTY,
    )
